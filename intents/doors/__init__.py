"""The ways in. A door carries a request to the dialogue or the gate, and shows the answer."""
