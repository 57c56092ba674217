"""Find what identifies a person besides a name, by its shape and the words near it."""

from onoma.identifiers.finder import FINE_TYPES, find_identifiers, identifier_key
from onoma.labels import IDENTIFIER_TYPES as TYPES

__all__ = ["FINE_TYPES", "TYPES", "find_identifiers", "identifier_key"]
