"""Documents of any kind, as the text that a reader sees in them. Start at sources.py."""
