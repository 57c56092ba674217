"""Find dates, times, durations and amounts, and their values. The words and the grammar are TOML files."""
