"""The finders of a pipeline: the tagger, the columns of tables, identifiers, and the user's corrections."""
