"""People's accounts and groups in Feishu and DingTalk, and what 铸渊 sends there."""
