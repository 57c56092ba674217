"""Names found in raw text."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from onoma.names.fast.model import FastModel
from onoma.names.labels import coarse
from onoma.tagging.model import TaggerModel
from onoma.tagging.tokens import Tokens
from onoma.text.sentences import split_sentences
from onoma.text.tokens import Token

# A longer text is tagged a section at a time, which bounds memory; names agree only within a section.
SECTION_TOKENS = 20_000


class Span(NamedTuple):
    """A name at `text[start:end]`. `confidence` is the probability of these edges with this type."""

    start: int
    end: int
    text: str
    type: str
    fine_type: str
    confidence: float


class _Section(NamedTuple):
    text: str
    sentences: list[list[Token]]
    size: int
    is_last: bool


def find_spans(model: TaggerModel, classifier: FastModel, texts: Iterable[str]) -> Iterator[list[Span]]:
    """The spans of each text, by start, with an inner name after its outer one."""
    found: list[Span] = []
    for sections in _batches(section for text in texts for section in _sections(text)):
        for section, spans in zip(sections, _tag_sections(model, classifier, sections), strict=True):
            found += spans
            if section.is_last:
                yield found
                found = []


def _sections(text: str) -> Iterator[_Section]:
    sentences, size = [], 0
    for sentence in split_sentences(text):
        sentences.append(sentence)
        size += len(sentence)
        if size >= SECTION_TOKENS:
            yield _Section(text, sentences, size, False)
            sentences, size = [], 0
    yield _Section(text, sentences, size, True)


def _batches(sections: Iterable[_Section]) -> Iterator[list[_Section]]:
    batch, size = [], 0
    for section in sections:
        batch.append(section)
        size += section.size + 1
        if size >= SECTION_TOKENS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _tag_sections(model: TaggerModel, classifier: FastModel, sections: list[_Section]) -> list[list[Span]]:
    texts = Tokens.of(
        [[token.text for token in sentence] for section in sections for sentence in section.sentences],
        [at == 0 for section in sections for at in range(len(section.sentences))],
    )
    tokens = [token for section in sections for sentence in section.sentences for token in sentence]
    owners = [number for number, section in enumerate(sections) for _ in range(section.size)]
    found: list[list[Span]] = [[] for _ in sections]
    for level in model.levels(texts, inner=True, with_confidence=True)[1]:
        firsts, ends, numbers = (column.tolist() for column in level.scheme.spans(level.labels))
        places = [
            (owners[first], tokens[first].start, tokens[end - 1].end)
            for first, end in zip(firsts, ends, strict=True)
        ]
        names = [sections[owner].text[start:end] for owner, start, end in places]
        types = [level.scheme.types[number] for number in numbers]
        answers = zip(names, types, _fine_types(classifier, names, types), strict=True)
        for (owner, start, end), answer, after in zip(places, answers, ends, strict=True):
            found[owner].append(Span(start, end, *answer, float(level.confidences[after - 1])))
    return [sorted(spans, key=lambda span: (span.start, -span.end)) for spans in found]


def _fine_types(classifier: FastModel, names: Sequence[str], types: Sequence[str]) -> list[str]:
    """The classifier's choice within each type. A type that it does not divide, such as MISC, stays."""
    probabilities, fine = classifier.probabilities(names), list(types)
    for kind in set(types):
        members = [at for at, label in enumerate(classifier.classes) if coarse(label) == kind]
        if members:
            rows = [row for row, own in enumerate(types) if own == kind]
            for row, best in zip(rows, probabilities[rows][:, members].argmax(axis=1).tolist(), strict=True):
                fine[row] = classifier.classes[members[best]]
    return fine
