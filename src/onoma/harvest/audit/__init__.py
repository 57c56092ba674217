"""Checking a resource against people: drawing blind samples, and scoring the returned sheets."""
