"""The key of a masked copy: what each numbered label stands for, and the way back."""

import json
import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from onoma.doc import Entity, Piece, on_one_line, replaced
from onoma.entities.linking import KEYED, Mention, fullest_spelling
from onoma.errors import InputError, InputWarning
from onoma.formats.files import read_text
from onoma.formats.output import atomic_output
from onoma.identifiers import TYPES as IDENTIFIER_TYPES
from onoma.labels import TYPES, coarse
from onoma.text.showing import first_few

if TYPE_CHECKING:
    from onoma.pipeline import Run

FORMAT, FORMAT_VERSION = "onoma masking key", 1
LITERAL = "TEXT"
"""The type under which a text's own "[PER_1]" goes, if that number is taken."""

BETWEEN_LINES = re.compile(r"(?:[ \r]*\n[ \t>]*){1,2}| ")
"""What parts the pieces of a name that goes over several lines, or did until its lines were joined."""

_DEEPEST_INDENT = 40


def label_pattern(types: Iterable[str]) -> re.Pattern[str]:
    r"""Make the pattern of labels as they come back: [PER_1], PER_1, [PER 1], [per-1] or \[PER\_1\]."""
    kinds = {*types, *map(coarse, TYPES), *IDENTIFIER_TYPES, LITERAL, "PERSON"}
    names = "|".join(
        re.escape(kind).replace("_", r"\\?_") for kind in sorted(kinds, key=lambda kind: (-len(kind), kind))
    )
    return re.compile(
        rf"(?P<escaped>\\)?\[ ?(?P<type>(?i:{names}))(?:(?:\\?_|[ -])?(?P<number>\d{{1,9}}))? ?"
        r"(?(escaped)\\)\]"  # in C:\Users\[USER_1], the backslash is the path's
        rf"|(?<![^\W_])(?P<bare_type>{names})\\?_(?P<bare_number>\d{{1,9}})(?!\d)"
    )


def _label_of(match: re.Match[str]) -> str | None:
    """Give the usual spelling of a label, such as PER_1. [PER] has none."""
    kind, number = match["type"] or match["bare_type"], match["number"] or match["bare_number"]
    return kind.replace("\\", "").upper() + f"_{int(number)}" if number else None


@dataclass
class _Entry:
    type: str
    number: int
    spellings: dict[str, int] = field(default_factory=dict)
    """How often each was hidden. One that went over several lines has their breaks, after its `_opening`."""
    mentions: list[Mention] = field(default_factory=list)
    """Those by which a later run knows the entity again, the fullest first."""

    @property
    def restored(self) -> str:
        """A date or an amount as it was written, or else the fullest spelling."""
        if self.mentions and self.mentions[0][2] == KEYED:
            return self.mentions[0][0]
        whole = {own: count for own, count in self.spellings.items() if "\n" not in own}
        return on_one_line(fullest_spelling(whole or self.spellings, self.type))

    def restored_over(self, lines: int, opening: str) -> list[str]:
        """Give the text for each of the labels that stand on some lines in a row."""
        fitting = [own for own in self.spellings if lines > 1 and own.lstrip("\n").count("\n") == lines - 1]
        best = max(fitting, key=lambda own: (_opening(own, 1) == opening, self.spellings[own]), default="")
        return best.lstrip("\n").split("\n") if best else [self.restored] * lines


def _opening(text: str, start: int) -> str:
    """Give a line break if a line opens here, and else nothing."""
    before = text[max(start - _DEEPEST_INDENT, 0) : start].rstrip(" \t>")
    return "\n" if before[-1:] in ("", "\n") else ""


def _runs(text: str, labels: Iterable[Piece]) -> Iterator[list[Piece]]:
    """Group the equal labels that only the end of a line parts."""
    run: list[Piece] = []
    for label in labels:
        if run and not (label[0] == run[-1][0] and BETWEEN_LINES.fullmatch(text, run[-1][2], label[1])):
            yield run
            run = []
        run.append(label)
    yield from filter(None, [run])


class Key:
    """Holds what each numbered label stands for, so that `unmask` can bring the names back.

    Give it to `mask` again, and it keeps every number and adds new ones. It lists the names: keep it as
    secret as the originals.
    """

    def __init__(self) -> None:
        self._entries: dict[str, _Entry] = {}
        self._reserved: set[str] = set()  # what the texts had as labels before they were masked
        self._saved: tuple[Path, bytes] | None = None

    @property
    def types(self) -> set[str]:
        """The types of its labels."""
        return {entry.type for entry in self._entries.values()}

    def as_dict(self) -> dict[str, Any]:
        """Give the key as the JSON that `save` writes."""
        labels = [
            vars(entry) | {"mentions": list(map(list, entry.mentions))} for entry in self._entries.values()
        ]
        return {
            "format": FORMAT,
            "version": FORMAT_VERSION,
            "labels": labels,
            "reserved": sorted(self._reserved),
        }

    @classmethod
    def from_dict(cls, saved: Any, name: str = "the key") -> Self:
        """Make a key of what `as_dict` gave. `name` is what messages call it."""
        match saved:
            case {"format": "onoma masking key", "version": int(version)} if version > FORMAT_VERSION:
                raise InputError(f"{name} was written by a later release of onoma", "upgrade onoma")
            case {
                "format": "onoma masking key",
                "version": 1,
                "labels": list(labels),
                "reserved": list(reserved),
            }:
                key = cls()
                key._reserved = set(map(str, reserved))
                entries = [_entry_of(label, name) for label in labels]
                key._entries = {f"{entry.type.upper()}_{entry.number}": entry for entry in entries}
                if len(key._entries) < len(entries):
                    raise InputError(f"{name} is damaged: it has a label twice")
                return key
        raise InputError(f"{name} is not a masking key, or is damaged")

    @classmethod
    def load(cls, path: str | Path, *, missing_ok: bool = False) -> Self:
        """Open a saved key. With `missing_ok`, a file that does not exist gives a new one."""
        if missing_ok and not Path(path).exists():
            key = cls()
        else:
            try:
                key = cls.from_dict(json.loads(read_text(path)), str(path))
            except (json.JSONDecodeError, RecursionError):
                raise InputError(f"{path} is not a masking key, or is damaged or cut off") from None
        key._saved = Path(path).resolve(), _contents(path)
        return key

    def save(self, path: str | Path) -> None:
        """Write the key to a file that only its owner can read, whole or not at all."""
        if self._saved and self._saved[0] == Path(path).resolve() and self._saved[1] != _contents(path):
            raise InputError(f"{path} has changed since it was read, perhaps by another run", "run again")
        saved = self.as_dict()
        lines = ",\n".join(json.dumps(label, ensure_ascii=False) for label in saved.pop("labels"))
        data = f'{json.dumps(saved)[:-1]}, "labels": [\n{lines}\n]}}\n'.encode(errors="backslashreplace")
        with atomic_output(path, is_secret=True) as stream:
            stream.write(data)
        self._saved = Path(path).resolve(), data

    def unmask(self, text: str) -> str:
        """Put each entity's fullest spelling in place of its label. Unknown labels stay, and are named."""
        restorer = Restorer(self)
        restored = restorer.restored(text)
        restorer.warn_of_unknown()
        return restored

    def numbering(self, run: "Run | None", types: Collection[str] | None = None) -> "Numbering":
        return Numbering(self, run, self.types if types is None else types)


class Numbering:
    """Labels the entities of a run, and writes them into a key. The run knows its names of `types`."""

    def __init__(self, key: Key, run: "Run | None", types: Collection[str]) -> None:
        self._entries, self._reserved, self._run = key._entries, key._reserved, run
        self._last = Counter[str]()
        self._by_id: dict[object, _Entry] = {}
        for entry in self._entries.values():
            self._last[entry.type.upper()] = max(entry.number, self._last[entry.type.upper()])
            if entry.mentions and run:
                self._by_id[run.linker.adopt(entry.mentions)] = entry
        if run and self._entries:
            mentions = (
                mention for own in self._entries.values() if own.type in types for mention in own.mentions
            )
            run.known.learn_names((text, kind) for text, kind, stated in mentions if stated != KEYED)

    def of_entity(self, entity: Entity) -> str:
        entry = self._by_id.get(entity.id) or self._by_id.setdefault(entity.id, self._new_entry(entity.type))
        entry.spellings[entity.name] = entry.spellings.get(entity.name, 0) + 1
        if self._run:
            entry.mentions = self._run.linker.mentions_of(entity.id)
        return f"[{entry.type}_{entry.number}]"

    def note_lines(self, source: str, edits: Sequence[Piece]) -> None:
        """Record how the names that go over several lines are cut, so that each piece can come back."""
        for run in _runs(source, edits):
            if len(run) > 1 and (entry := self._entries.get(run[0][0][1:-1].upper())):
                spelling = _opening(source, run[0][1]) + "\n".join(source[start:end] for _, start, end in run)
                entry.spellings[spelling] = entry.spellings.get(spelling, 0) + 1

    def of_literal(self, match: re.Match[str]) -> str | None:
        """Reserve a label that a text already has. If that is taken, give a label to stand for it."""
        if (label := _label_of(match)) not in self._entries:
            self._reserved.update(filter(None, [label]))
            return None
        entry = self._by_id.get(match[0]) or self._by_id.setdefault(match[0], self._new_entry(LITERAL))
        entry.spellings = {match[0]: 1}
        return f"[{entry.type}_{entry.number}]"

    def _new_entry(self, kind: str) -> _Entry:
        while True:
            self._last[kind.upper()] += 1
            label = f"{kind.upper()}_{(number := self._last[kind.upper()])}"
            if label not in self._reserved and label not in self._entries:
                return self._entries.setdefault(label, _Entry(kind, number))


class Restorer:
    """Finds the labels of a key in texts, and what to put in their place."""

    def __init__(self, key: Key) -> None:
        self._key, self._labels = key, label_pattern(key.types)
        self.unknown: dict[str, None] = {}

    def restored(self, text: str) -> str:
        return replaced(text, self.edits(text))

    def edits(self, text: str) -> list[Piece]:
        edits: list[Piece] = []
        for run in _runs(text, ((_label_of(own) or "", *own.span()) for own in self._labels.finditer(text))):
            if entry := self._key._entries.get(label := run[0][0]):
                texts = entry.restored_over(len(run), _opening(text, run[0][1]))
                edits += [(own, start, end) for own, (_, start, end) in zip(texts, run, strict=True)]
            elif label and label not in self._key._reserved:
                self.unknown[label] = None
        return edits

    def warn_of_unknown(self) -> None:
        if listed := first_few(list(self.unknown)):
            cause = f"Left as they are, since the key does not have them: {listed}"
            warnings.warn(InputWarning(cause), stacklevel=3)


def unmask(text: str, key: Key | str | Path) -> str:
    """Bring the names back into a text, with a `Key` or its path. Unknown labels stay, and are named."""
    return (key if isinstance(key, Key) else Key.load(key)).unmask(text)


def _entry_of(label: Any, name: str) -> _Entry:
    match label:
        case {
            "type": str(kind),
            "number": int(number),
            "spellings": dict(spellings),
            "mentions": list(mentions),
        }:
            are_mentions = all(
                isinstance(own, list) and list(map(type, own)) == [str] * 3 and own[0] for own in mentions
            )
            if (
                kind
                and spellings
                and all(spellings)
                and are_mentions
                and set(map(type, spellings.values())) == {int}
            ):
                return _Entry(kind, number, dict(spellings), list(map(tuple, mentions)))
    raise InputError(f"{name} is damaged: one of its labels cannot be read")


def _contents(path: str | Path) -> bytes:
    return Path(path).read_bytes() if Path(path).is_file() else b""
