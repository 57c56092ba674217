"""An index of names as one page that needs no network."""

import base64
import hashlib
import json
from collections.abc import Sequence
from html import escape
from importlib.resources import files
from string import Template

from onoma.doc import Entity
from onoma.labels import in_words

_MOST_COMPANIONS = 30


def index_page(entities: Sequence[Entity], title: str) -> str:
    """Make the page. The names are data, which its script shows as text, a screenful at a time."""
    script = files(__package__).joinpath("page.js").read_text("utf-8")
    places = {entity.id: at for at, entity in enumerate(entities)}
    rows = []
    for entity in entities:
        companions = [(places[other], count) for other, count in entity.appears_with if other in places]
        words = in_words(entity.type), in_words(entity.fine_type)
        rows.append([*entity[:7], *words, companions[:_MOST_COMPANIONS]])
    return Template(files(__package__).joinpath("page.html").read_text("utf-8")).substitute(
        title=escape(title),
        data=json.dumps(rows, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
