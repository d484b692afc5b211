"""Feishu and DingTalk as doors to the turn."""
