"""The component `onoma`: the tagger's names as a Doc's entities."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.scorer import get_ner_prf
from spacy.tokens import Doc, Span
from spacy.training import Example

from onoma.errors import InputError
from onoma.integrations.spacy.component import Component
from onoma.integrations.spacy.splitting import split_tokens
from onoma.tagging.spans import Span as Name
from onoma.tagging.tagger import Tagger, shipped_tagger

_ALIGNMENT_MODES = ("auto", "expand", "contract", "strict")


class NameFinder(Component[Tagger, list[Name]]):
    def __init__(
        self,
        nlp: Language,
        name: str,
        model_path: str | None,
        *,
        types: list[str] | None,
        overwrite: bool,
        alignment_mode: str,
        spans_key: str,
    ) -> None:
        if alignment_mode not in _ALIGNMENT_MODES:
            raise InputError(f"alignment_mode is {alignment_mode!r}: use {', '.join(_ALIGNMENT_MODES)}")
        self.types = types
        super().__init__(nlp, name, model_path)
        self.overwrite, self.alignment_mode, self.spans_key = overwrite, alignment_mode, spans_key

    def score(self, examples: Iterable[Example], **settings: Any) -> dict[str, Any]:
        return get_ner_prf(examples)

    def _load(self, path: Path | None) -> Tagger:
        return shipped_tagger() if path is None else Tagger.load(path)

    def _labels(self, model: Tagger) -> list[str]:
        return model.only(self.types).types_

    def _predict(self, docs: list[Doc]) -> list[list[Name]]:
        return list(self._model().only(self.types).tag_many([doc.text for doc in docs]))

    def _annotate(self, doc: Doc, names: list[Name]) -> None:
        if self.alignment_mode == "auto":
            split_tokens(doc, names, self._taken(doc))
        taken = self._taken(doc)
        entities: list[Span] = []
        spans: dict[tuple[int, int], Span] = {}
        # Where two names meet in a token that was not split, the surer one gets it.
        for family in sorted(_families(names), key=lambda family: -family[0].confidence):
            entity = self._aligned(doc, family[0])
            if entity is None or taken & _tokens([entity]):
                continue
            entities.append(entity)
            taken |= _tokens([entity])
            for name in family:
                span = self._aligned(doc, name)
                # spaCy keeps extensions by position, so an inner name needs edges of its own.
                if span is not None and spans.setdefault((span.start, span.end), span) is span:
                    span._.onoma_fine_type, span._.onoma_confidence = name.fine_type, name.confidence
                    span._.onoma_text = name.text
        covered = _tokens(entities)
        entities += [entity for entity in doc.ents if not covered & _tokens([entity])]
        doc.set_ents(entities, blocked=_blocked(doc))
        doc.spans[self.spans_key] = sorted(spans.values(), key=lambda span: (span.start, -span.end))

    def _taken(self, doc: Doc) -> set[int]:
        return _tokens(_blocked(doc) if self.overwrite else [*_blocked(doc), *doc.ents])

    def _aligned(self, doc: Doc, name: Name) -> Span | None:
        mode = "expand" if self.alignment_mode == "auto" else self.alignment_mode
        return doc.char_span(name.start, name.end, name.type, alignment_mode=mode) or None


def _blocked(doc: Doc) -> list[Span]:
    """spaCy marks a token that must be in no entity as the start of one with no type."""
    return [doc[token.i : token.i + 1] for token in doc if token.ent_iob_ == "B" and not token.ent_type]


def _families(names: list[Name]) -> list[list[Name]]:
    """Each outer name, followed by those within it."""
    families: list[list[Name]] = []
    for name in names:
        if families and name.start < families[-1][0].end:
            families[-1].append(name)
        else:
            families.append([name])
    return families


def _tokens(spans: Iterable[Span]) -> set[int]:
    return {at for span in spans for at in range(span.start, span.end)}
