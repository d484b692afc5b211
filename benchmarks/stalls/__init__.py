"""What heavy work costs a bystander in time, and the server in memory."""
