"""The component `onoma`: the tagger's names as a Doc's entities."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

from spacy.language import Language
from spacy.scorer import get_ner_prf
from spacy.tokens import Doc, Span
from spacy.training import Example

from onoma.doc import Span as Name
from onoma.errors import InputError
from onoma.integrations.spacy.component import Component
from onoma.integrations.spacy.splitting import split_tokens
from onoma.names.name_list import NameList
from onoma.pipeline import Pipeline
from onoma.tagging.tagger import Tagger, shipped_tagger
from onoma.text.overlaps import in_reading_order

_NAMES_FILE = "names.json"
_NAMES_MARK = b"onoma names "
_ALIGNMENT_MODES = ("auto", "expand", "contract", "strict")


class NameFinder(Component[Tagger, list[Name]]):
    def __init__(
        self,
        nlp: Language,
        name: str,
        model_path: str | None,
        types: list[str] | None,
        min_confidence: float,
        name_list: str | None,
        overwrite: bool,
        alignment_mode: str,
        spans_key: str,
    ) -> None:
        if alignment_mode not in _ALIGNMENT_MODES:
            raise InputError(f"alignment_mode is {alignment_mode!r}: use {', '.join(_ALIGNMENT_MODES)}")
        self.types, self.min_confidence = types, min_confidence
        self._names_path = None if name_list is None else Path(name_list).absolute()
        self._name_list: NameList | None = None
        super().__init__(nlp, name, model_path)
        self.overwrite, self.alignment_mode, self.spans_key = overwrite, alignment_mode, spans_key

    def score(self, examples: Iterable[Example], **settings: Any) -> dict[str, Any]:
        return get_ner_prf(examples)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        super().to_disk(path)
        if (names := self._names()) is None:
            Path(path, _NAMES_FILE).unlink(missing_ok=True)
        else:
            Path(path, _NAMES_FILE).write_text(json.dumps(names.listed), "utf-8")

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        if Path(path, _NAMES_FILE).exists():
            self._name_list = NameList(json.loads(Path(path, _NAMES_FILE).read_text("utf-8")))
        return super().from_disk(path)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """Any names come first, on a line of JSON. A model's own bytes never start so."""
        names = self._names()
        return (
            b"" if names is None else _NAMES_MARK + json.dumps(names.listed).encode() + b"\n"
        ) + super().to_bytes()

    def from_bytes(self, saved: bytes, *, exclude: Iterable[str] = ()) -> Self:
        if saved.startswith(_NAMES_MARK):
            line, _, saved = saved.removeprefix(_NAMES_MARK).partition(b"\n")
            self._name_list = NameList(json.loads(line))
        return super().from_bytes(saved)

    def _load(self, path: Path | None) -> Tagger:
        return shipped_tagger() if path is None else Tagger.load(path)

    def _labels(self) -> list[str]:
        return self._pipeline().types

    def _predict(self, docs: list[Doc]) -> list[list[Name]]:
        return [found.as_source().spans for found in self._pipeline().find([doc.text for doc in docs])]

    def _pipeline(self) -> Pipeline:
        return Pipeline(
            self._model(),
            types=self.types,
            min_confidence=self.min_confidence,
            name_list=self._names(),
            threads=1,
        )

    def _names(self) -> NameList | None:
        if self._name_list is None and self._names_path is not None:
            self._name_list = NameList.read(self._names_path)
        return self._name_list

    def _annotate(self, doc: Doc, names: list[Name]) -> None:
        if self.alignment_mode == "auto":
            split_tokens(doc, names, self._taken(doc))
        taken = self._taken(doc)
        entities: list[Span] = []
        spans: dict[tuple[int, int], Span] = {}
        # Where two names meet in a token that was not split, the surer one gets it.
        for group in sorted(_nested_groups(names), key=lambda group: -group[0].confidence):
            entity = self._aligned(doc, group[0])
            if entity is None or taken & _tokens([entity]):
                continue
            entities.append(entity)
            taken |= _tokens([entity])
            for name in group:
                span = self._aligned(doc, name)
                # spaCy keeps extensions by position, so an inner name needs edges of its own.
                if span is not None and spans.setdefault((span.start, span.end), span) is span:
                    span._.onoma_fine_type, span._.onoma_confidence = name.fine_type, name.confidence
                    span._.onoma_text = name.text
                    if name.value:
                        span._.onoma_value = name.value
        covered = _tokens(entities)
        entities += [entity for entity in doc.ents if not covered & _tokens([entity])]
        doc.set_ents(entities, blocked=_blocked(doc))
        doc.spans[self.spans_key] = in_reading_order(spans.values())

    def _taken(self, doc: Doc) -> set[int]:
        return _tokens(_blocked(doc) if self.overwrite else [*_blocked(doc), *doc.ents])

    def _aligned(self, doc: Doc, name: Name) -> Span | None:
        mode = "expand" if self.alignment_mode == "auto" else self.alignment_mode
        return doc.char_span(name.start, name.end, name.type, alignment_mode=mode) or None


def _blocked(doc: Doc) -> list[Span]:
    """spaCy marks a token that must be in no entity as the start of one with no type."""
    return [doc[token.i : token.i + 1] for token in doc if token.ent_iob_ == "B" and not token.ent_type]


def _nested_groups(names: list[Name]) -> list[list[Name]]:
    """Each outer name, followed by those within it."""
    groups: list[list[Name]] = []
    for name in names:
        if groups and name.start < groups[-1][0].end:
            groups[-1].append(name)
        else:
            groups.append([name])
    return groups


def _tokens(spans: Iterable[Span]) -> set[int]:
    return {at for span in spans for at in range(span.start, span.end)}
