"""Find what identifies a person besides a name, by its shape and the words near it."""

from onoma.identifiers.finder import FINE_TYPES, TYPES, find_identifiers, identifier_key

__all__ = ["FINE_TYPES", "TYPES", "find_identifiers", "identifier_key"]
