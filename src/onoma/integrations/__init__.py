"""onoma within other systems. Each needs the extra of its own name."""
