"""Measuring taggers: on a test corpus, and by cross-validation."""
