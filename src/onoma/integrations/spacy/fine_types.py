"""The component `onoma_fine_types`: the classifier's types for entities that others have found."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, Span

from onoma.integrations.spacy.component import Component
from onoma.labels import coarse, usual_types
from onoma.names.classifier import NameClassifier, Prediction, as_classifier

_Typed = tuple[Span, str, Prediction]


class FineTyper(Component[NameClassifier, list[_Typed]]):
    def __init__(
        self, nlp: Language, name: str, model_path: str | None, overwrite: bool, labels: dict[str, list[str]]
    ) -> None:
        super().__init__(nlp, name, model_path)
        self.overwrite, self.types_by_label = overwrite, dict(labels)

    def _load(self, path: Path | None) -> NameClassifier:
        return as_classifier(path)

    def _labels(self) -> list[str]:
        return self._model().types_

    def _predict(self, docs: list[Doc]) -> list[list[_Typed]]:
        by_label: defaultdict[str, list[tuple[int, Span]]] = defaultdict(list)
        for at, doc in enumerate(docs):
            for entity in doc.ents:
                if self.overwrite or entity._.onoma_fine_type is None:
                    by_label[entity.label_].append((at, entity))
        typed: list[list[_Typed]] = [[] for _ in docs]
        for label, entities in by_label.items():
            if types := self._types_for(label):
                names = [entity._.onoma_text or entity.text for _, entity in entities]
                answers = self._model().classify(names, types=types)
                for (at, entity), name, answer in zip(entities, names, answers, strict=True):
                    typed[at].append((entity, name, answer))
        return typed

    def _annotate(self, doc: Doc, typed: list[_Typed]) -> None:
        for entity, name, answer in typed:
            entity._.onoma_fine_type, entity._.onoma_confidence = answer
            entity._.onoma_text = name

    def _types_for(self, label: str) -> Sequence[str]:
        """The model's types that an entity with this label may have."""
        if label in self.types_by_label:
            return self.types_by_label[label]
        known = {kind.upper() for fine in self._model().types_ for kind in (fine, coarse(fine))}
        if label.upper() in known:
            return [label]
        return [kind for kind in usual_types(label) if kind in known]
