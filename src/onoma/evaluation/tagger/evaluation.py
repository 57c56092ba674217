"""One tagger on one corpus."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from onoma.errors import InputError
from onoma.evaluation.spans import SpanScores, score_spans
from onoma.formats.corpora import Corpus, Sentence
from onoma.labels import chosen_types, matching_rules, spelt_as, usual_name
from onoma.tagging.tagger import Tagger
from onoma.text.tags import OUTSIDE, spans_to_tags, tags_to_spans

NO_NAME, OTHER_EDGES = "no name", "other edges"


class Outcome(NamedTuple):
    """What became of a true name of the outer level, or an answer that touches none."""

    text: str
    truth: str
    answer: str


@dataclass(frozen=True)
class Evaluation:
    sentences: int
    levels: list[SpanScores]
    """The outer level, then each inner one that the corpus has."""
    outcomes: Counter[Outcome]
    not_in_model: list[str]
    not_in_corpus: list[str]

    def as_dict(self) -> dict[str, Any]:
        return self.levels[0].as_dict() | {
            "inner": [scores.as_dict() for scores in self.levels[1:]],
            "sentences": self.sentences,
            "types_not_in_model": self.not_in_model,
            "types_not_in_corpus": self.not_in_corpus,
        }


def evaluate_tagger(
    tagger: Tagger,
    corpus: Corpus,
    *,
    types: Sequence[str] | None = None,
    relabel: Mapping[str, str] | None = None,
) -> Evaluation:
    """With `types`, every other type is O on both sides. `relabel` is what the corpus has been through."""
    corpus_types = corpus.types()
    names = names_in_corpus(tagger.types_, corpus_types, relabel or {})
    model_types = set(names.values()) - {"", OUTSIDE}
    known = sorted(model_types.union(corpus_types))
    scored = known if types is None else chosen_types(known, types)
    if set(scored).isdisjoint(corpus_types):
        raise InputError(
            f"the corpus has no names to score; its types are: {', '.join(corpus_types) or 'none'}"
        )
    tagged = zip(corpus.sentences, tagger.tag_corpus(corpus), strict=True)
    answers = Corpus([replace(sentence, tags=tags) for sentence, tags in tagged])
    if any(old != new for old, new in names.items()):
        answers = answers.relabel(names)
    for sentence, answer in zip(corpus.sentences, answers.sentences, strict=True):
        if sentence.unmarked:
            answer.tags[0] = _judged(sentence, answer.tags[0])
    if types is not None:
        corpus, answers = keep_types(corpus, scored), keep_types(answers, scored)
    depths = range(max(len(sentence.tags) for sentence in corpus.sentences))
    levels = [score_spans(level_tags(corpus, depth), level_tags(answers, depth)) for depth in depths]
    while len(levels) > 1 and not levels[-1].overall.support:
        levels.pop()
    return Evaluation(
        len(corpus.sentences),
        levels,
        Counter(_outcomes(corpus, answers)),
        not_in_model=[kind for kind in scored if kind not in model_types],
        not_in_corpus=[kind for kind in scored if kind not in corpus_types],
    )


def names_in_corpus(
    model_types: Sequence[str], corpus_types: Sequence[str], relabel: Mapping[str, str]
) -> dict[str, str]:
    """What the corpus calls each of the model's types: after `relabel`, in any case or by a synonym."""
    # A model that was trained with these rules already answers with their results.
    rules = matching_rules(relabel, (kind for kind in model_types if kind not in relabel.values()))
    renamed = {kind: rules.get(kind, kind) for kind in model_types}
    spellings = spelt_as(corpus_types, renamed.values())
    synonyms = {usual_name(kind): kind for kind in corpus_types if kind not in spellings.values()}
    return {kind: spellings.get(new) or synonyms.get(usual_name(new), new) for kind, new in renamed.items()}


def _judged(sentence: Sentence, tags: list[str]) -> list[str]:
    """Without the answers that are neither right nor wrong, since nobody marked such names there."""
    spans = [
        (start, end, kind)
        for start, end, kind in tags_to_spans(tags)
        if set(sentence.tags[0][start:end]) != {OUTSIDE}
        or not any(own.start <= start < own.end and kind in own.types for own in sentence.unmarked)
    ]
    return spans_to_tags(spans, len(tags))


def _outcomes(corpus: Corpus, answers: Corpus) -> Iterator[Outcome]:
    for sentence, answer in zip(corpus.sentences, answers.sentences, strict=True):
        true_tags, answered_tags = sentence.tags[0], answer.tags[0]
        found = {(start, end): kind for start, end, kind in tags_to_spans(answered_tags)}
        for start, end, kind in tags_to_spans(true_tags):
            miss = NO_NAME if set(answered_tags[start:end]) == {OUTSIDE} else OTHER_EDGES
            yield Outcome(" ".join(sentence.tokens[start:end]), kind, found.get((start, end), miss))
        for (start, end), kind in found.items():
            if set(true_tags[start:end]) == {OUTSIDE}:
                yield Outcome(" ".join(sentence.tokens[start:end]), NO_NAME, kind)


def keep_types(corpus: Corpus, types: Collection[str]) -> Corpus:
    """Every other type becomes O. Unlike `Corpus.relabel`, this leaves each name on its own level."""
    kept = {f"{edge}-{kind}" for kind in types for edge in "BI"}
    sentences = [
        replace(sentence, tags=[[tag if tag in kept else OUTSIDE for tag in tags] for tags in sentence.tags])
        for sentence in corpus.sentences
    ]
    return Corpus(sentences, corpus.mended)


def level_tags(corpus: Corpus, depth: int) -> list[list[str]]:
    """Each sentence's tags at a depth, which are all O if the corpus is not that deep."""
    return [
        sentence.tags[depth] if depth < len(sentence.tags) else [OUTSIDE] * len(sentence.tokens)
        for sentence in corpus.sentences
    ]
