"""The context patterns of a corpus, and the tagger paper's check of them by clustering."""
