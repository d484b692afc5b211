"""Understands Chinese as people type it, offline. Nothing here writes, or needs Django."""
