"""Typed names from a knowledge base, and checks of such a resource."""

from pathlib import Path

SHIPPED_TYPES = Path(__file__).with_name("wikidata-types.toml")
