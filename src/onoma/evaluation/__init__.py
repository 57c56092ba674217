"""Measuring how well names are typed and found."""
