"""The component `onoma`: the tagger's names as a Doc's entities."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from spacy.scorer import get_ner_prf
from spacy.tokens import Doc, Span
from spacy.training import Example

from onoma.errors import InputError
from onoma.integrations.spacy.component import Component
from onoma.tagging.spans import Span as Name
from onoma.tagging.tagger import Tagger, shipped_tagger

_ALIGNMENT_MODES = ("expand", "contract", "strict")


class NameFinder(Component[Tagger]):
    def __init__(
        self, model_path: str | None, *, overwrite: bool, alignment_mode: str, spans_key: str
    ) -> None:
        if alignment_mode not in _ALIGNMENT_MODES:
            raise InputError(f"alignment_mode is {alignment_mode!r}: use {', '.join(_ALIGNMENT_MODES)}")
        super().__init__(model_path)
        self.overwrite, self.alignment_mode, self.spans_key = overwrite, alignment_mode, spans_key

    def score(self, examples: Iterable[Example], **settings: Any) -> dict[str, Any]:
        return get_ner_prf(examples)

    def _load(self, path: Path | None) -> Tagger:
        return shipped_tagger() if path is None else Tagger.load(path)

    def _annotate(self, docs: list[Doc]) -> None:
        for doc, names in zip(docs, self._model().tag_many([doc.text for doc in docs]), strict=True):
            self._set_names(doc, names)

    def _set_names(self, doc: Doc, names: list[Name]) -> None:
        # spaCy marks a token that must be in no entity as the start of one with no type.
        blocked = [
            doc[token.i : token.i + 1] for token in doc if token.ent_iob_ == "B" and not token.ent_type
        ]
        taken = _tokens(blocked if self.overwrite else [*blocked, *doc.ents])
        entities: list[Span] = []
        spans: dict[tuple[int, int], Span] = {}
        # Two names can meet in one of spaCy's tokens, and then the surer one gets it.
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
        doc.set_ents(entities, blocked=blocked)
        doc.spans[self.spans_key] = sorted(spans.values(), key=lambda span: (span.start, -span.end))

    def _aligned(self, doc: Doc, name: Name) -> Span | None:
        return doc.char_span(name.start, name.end, name.type, alignment_mode=self.alignment_mode) or None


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
