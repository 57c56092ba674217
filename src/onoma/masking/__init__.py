"""Hiding names in texts, tables and folders. Start at masker.py."""
