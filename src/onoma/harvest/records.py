"""Parsing lines of a dump: Wikidata's entities, and the generic records of any knowledge base.

Only the declared fields are built; the rest of a line, which is most of it, is skipped at native speed.
This runs in other processes, which stay small because it does not load Polars.
"""

import codecs
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct, field

from onoma.columns import MAX_NAME_CHARACTERS
from onoma.harvest.languages import NameChoice, NamesByLanguage

BAD_LINES_SHOWN = 10
_PADDING = b" \t\r,"
_OVERLONG = f"a name of over {MAX_NAME_CHARACTERS:,} characters"


class _Term(Struct, gc=False):
    value: str


class _Item(Struct, gc=False):
    id: str | None = None
    number: int | None = field(default=None, name="numeric-id")


class _DataValue(Struct, gc=False):
    value: _Item | str


class _Snak(Struct, gc=False):
    datavalue: _DataValue | None = None


class _Statement(Struct, gc=False):
    mainsnak: _Snak
    rank: str = "normal"


class _Claims(Struct, gc=False):
    instance_of: list[_Statement] = field(default_factory=list, name="P31")
    subclass_of: list[_Statement] = field(default_factory=list, name="P279")


class _Line(Struct, gc=False):
    id: str | int
    # Wikidata. Older dumps write an empty map as a list.
    type: Any = None
    labels: dict[str, _Term] | list[Any] | None = None
    aliases: dict[str, list[_Term]] | list[Any] | None = None
    claims: _Claims | list[Any] | None = None
    # Generic.
    hypernyms: list[str | int] | None = None
    subclass_of: list[str | int] | None = None
    names: dict[str, list[str] | str] | None = None


class _Entity(Struct, gc=False):
    entity: str
    hypernyms: list[str]
    superclasses: list[str]
    label: str | None
    lang: list[str]
    name: list[str]


class Parsed(NamedTuple):
    rows: bytes
    """The entities, as JSON Lines of one shape."""
    entities: int
    line_ends: int
    bad_count: int
    bad_lines: list[tuple[int, str]]
    """The first few: the line within the block, and what is wrong."""
    array_open: bool | None
    """Whether the last bracket on a line of its own was an opening one; None if there is none."""


_DECODER = msgspec.json.Decoder(_Line)
_ENCODER = msgspec.json.Encoder()


def parse_block(block: bytes, choice: NameChoice) -> Parsed:
    entities, bad_lines, array_open, number = [], [], None, 0
    for number, line in enumerate(_lines(block), start=1):
        if line in (b"[", b"]", b"[]"):
            array_open = line == b"["
        elif line:
            try:
                entity = _entity(_DECODER.decode(line), choice)
            except (msgspec.DecodeError, ValueError, RecursionError) as error:
                bad_lines.append((number, _problem(line, error)))
                continue
            if entity is None:
                continue
            if max(map(len, entity.name), default=0) > MAX_NAME_CHARACTERS:
                bad_lines.append((number, _OVERLONG))
                _drop_overlong_names(entity)
            entities.append(entity)
    rows = _ENCODER.encode_lines(entities)
    return Parsed(rows, len(entities), number - 1, len(bad_lines), bad_lines[:BAD_LINES_SHOWN], array_open)


def _drop_overlong_names(entity: _Entity) -> None:
    kept = [at for at, name in enumerate(entity.name) if len(name) <= MAX_NAME_CHARACTERS]
    entity.lang, entity.name = [entity.lang[at] for at in kept], [entity.name[at] for at in kept]


def _problem(line: bytes, error: Exception) -> str:
    try:
        line.decode()
    except UnicodeError:
        return "not UTF-8"
    return str(error)


def _lines(block: bytes) -> Iterator[bytes]:
    """Without their commas. `find` is many times as fast as `split` on long lines."""
    line_end, start = b"\n" if b"\n" in block else b"\r", 0
    while start <= len(block):
        if (end := block.find(line_end, start)) < 0:
            end = len(block)
        # Files that were joined have a byte-order mark each.
        yield block[start:end].removeprefix(codecs.BOM_UTF8).strip(_PADDING)
        start = end + 1


def _entity(line: _Line, choice: NameChoice) -> _Entity | None:
    kinds: list[NamesByLanguage] = []
    if line.hypernyms is not None or line.subclass_of is not None or line.names is not None:
        hypernyms, superclasses = list(map(str, line.hypernyms or ())), list(map(str, line.subclass_of or ()))
        names = {
            code: [texts] if isinstance(texts, str) else texts for code, texts in (line.names or {}).items()
        }
        kinds.append(names if choice.aliases else {code: texts[:1] for code, texts in names.items()})
    elif line.type == "item" or (line.type is None and line.claims is not None and str(line.id)[:1] == "Q"):
        claims = line.claims if isinstance(line.claims, _Claims) else _Claims()
        hypernyms, superclasses = _best_values(claims.instance_of), _best_values(claims.subclass_of)
        if isinstance(line.labels, dict):
            kinds.append({code: (term.value,) for code, term in line.labels.items()})
        if choice.aliases and isinstance(line.aliases, dict):
            kinds.append({code: [term.value for term in terms] for code, terms in line.aliases.items()})
    elif line.type in ("property", "lexeme", "mediainfo"):
        return None
    else:
        raise ValueError("neither a Wikidata entity nor a record with `hypernyms` and `names`")
    chosen = choice.choose(kinds) if hypernyms else {}
    return _Entity(
        str(line.id),
        hypernyms,
        superclasses,
        _label(kinds[0]) if kinds else None,
        [language for language, _ in chosen],
        [name for _, name in chosen],
    )


def _best_values(statements: list[_Statement]) -> list[str]:
    """Those of preferred rank if there are any, else those of normal rank."""
    preferred = [statement for statement in statements if statement.rank == "preferred"]
    return [
        item.id or f"Q{item.number}"
        for statement in preferred or statements
        if statement.rank != "deprecated"
        and (data := statement.mainsnak.datavalue)
        and isinstance(item := data.value, _Item)
        and (item.id or item.number)
    ]


def _label(names: NamesByLanguage) -> str | None:
    """What reports call the entity."""
    labels = names.get("en") or names.get("EN") or names.get("mul") or next(iter(names.values()), ())
    return labels[0][:MAX_NAME_CHARACTERS] if labels else None
