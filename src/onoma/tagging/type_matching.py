"""How the labels of a user's text relate to the types of the tagger that it teaches."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import replace
from typing import Literal, NamedTuple

from onoma._kernels.numbering import spell_out
from onoma.columns import as_list
from onoma.errors import InputError, Option, Remedy
from onoma.formats.corpora import Corpus, Sentence
from onoma.labels import broader, respelt, select, usual_name
from onoma.tagging.inputs import given_batches
from onoma.tagging.model import TaggerModel
from onoma.tagging.spans import batch_tokens
from onoma.text.tags import OUTSIDE, tags_to_spans

# If more of the tagger's distinct names are missing, corrections were made to answers of some types only.
_MOST_REMOVED = 10
_SHARE_FOR_PARENT = 0.4  # of a label's distinct names
_SHARE_OF_FOUND = 0.7  # and of those of them that the tagger finds
_SHARE_FOR_COVERED = 2 / 3

Marks = Iterable[str] | Literal["all"]
"""Types that a text marks even if it has no name of them."""


class Matched(NamedTuple):
    corpus: Corpus
    """All the text, with the types that each part leaves out as `unmarked`."""
    names: dict[str, str]
    """What each of the tagger's types is called from now on."""
    parents: dict[str, str]
    """For each new label that has one, the old type that it is a kind of, as GPE is of LOC."""
    heirs: list[str]
    """The new labels that take their parent's place: the text has its names, and never its label."""
    new_kinds: frozenset[str]
    """The new labels that are no heirs and have no well-known name, and so are rare in ordinary text."""
    left_out: list[list[str]]
    """For each part."""
    people: list[str]
    """As `TaggerModel.people`."""


class _Overlap(NamedTuple):
    """A name, with its label in the text and its type by the tagger. Either may be O."""

    words: tuple[str, ...]
    label: str
    answer: str


def match_types(model: TaggerModel, corpora: Sequence[Corpus], marks: Marks = ()) -> Matched:
    """A label in another case takes the tagger's spelling. A synonym such as PERSON renames its type."""
    known = sorted({kind for crf in model.crfs for kind in crf.scheme.types})
    spellings = {kind.upper(): kind for kind in known}
    corpora = [own.relabel(respelt(sorted(set(own.types()).difference(known)), spellings)) for own in corpora]
    labels = sorted({kind for corpus in corpora for kind in corpus.types()})
    synonyms = {usual_name(label): label for label in reversed(labels) if label not in known}
    names = {kind: kind if kind in labels else synonyms.pop(usual_name(kind), kind) for kind in known}
    overlaps = [set(_overlaps(model, corpus.sentences)) for corpus in corpora]
    types, all_overlaps = model.crfs[0].scheme.types, set[_Overlap]().union(*overlaps)
    new_labels = [label for label in labels if label not in names.values()]
    named, guessed = _parents(types, new_labels, all_overlaps)
    parents, covered = named | guessed, set[str]()
    # Guesses are trusted only in a text that labels several kinds of thing. A lone DRUG, whose brands look
    # like firms, would have no firms to learn the difference from.
    is_scheme = len({*parents.values(), *(kind for kind in types if names[kind] in labels)}) > 1
    if is_scheme:
        covered = _covered(parents.values(), all_overlaps)
    people = {names.get(kind, kind) for kind in model.people}
    people.update(new for new, old in parents.items() if usual_name(old) == "PER" or old in model.people)
    for label in new_labels:  # one example is too few for a parent, but not for masking
        answers = [own.answer for own in all_overlaps if own.label == label]
        if 2 * sum(usual_name(answer) == "PER" for answer in answers) > len(answers):
            people.add(label)
    choices = [*known, *labels]
    wanted = known if isinstance(marks, str) and marks == "all" else as_list(marks)
    marked = covered.union(choices[at] for at in (select(choices, wanted) if wanted else ()))

    sentences, left_out = [], []
    for corpus, own_overlaps in zip(corpora, overlaps, strict=True):
        declared = {sentence.marks for sentence in corpus.sentences} or {frozenset[str]()}
        present = frozenset.intersection(*declared).union(corpus.types())
        absent = [
            kind for kind in known if marked.isdisjoint([kind, names[kind]]) and names[kind] not in present
        ]
        missing = {own.words for own in own_overlaps if own.label == OUTSIDE and own.answer in absent}
        if not all(declared) and _may_remove_names(corpus, names.values()) and len(missing) <= _MOST_REMOVED:
            absent = []
        left_out.append(sorted(names[kind] for kind in absent))
        part = corpus.not_marking(left_out[-1]) if absent else corpus
        for first, *rest in part.documents():  # marked, so that documents survive being joined
            sentences += [replace(first, starts_document=True), *rest]
    if not (sentences and (labels or any(len(own) < len(known) for own in left_out))):
        raise InputError(
            "the corpus has no names to learn from",
            Remedy("if that is as it should be, {}", Option("marks", "all")),
        )
    heirs = [new for new, old in parents.items() if old in covered and names[old] not in labels]
    return Matched(
        Corpus(sentences),
        names,
        parents if is_scheme else named,
        heirs,
        frozenset(new_labels).difference(heirs, named),
        left_out,
        sorted(people),
    )


def _may_remove_names(corpus: Corpus, types: Iterable[str]) -> bool:
    """Whether it is the tagger's answers, corrected. A text that marks no name at all can be nothing else."""
    labels = set(corpus.types())
    return not labels or (not labels.isdisjoint(types) and all(own.is_corrected for own in corpus.sentences))


def _parents(
    types: Sequence[str], new: Sequence[str], overlaps: Set[_Overlap]
) -> tuple[dict[str, str], dict[str, str]]:
    """Those that the new labels' own names tell; and for the others, the type that their names get most."""
    by_name = {usual_name(kind): kind for kind in types}
    named = {label: by_name[broader(label)] for label in new if broader(label) in by_name}
    guessed = {}
    for label in sorted(set(new).difference(named)):
        answers = Counter(own.answer for own in overlaps if own.label == label)
        kind = max(types, key=answers.__getitem__)
        found = answers.total() - answers[OUTSIDE]
        if answers[kind] >= max(2, _SHARE_FOR_PARENT * answers.total(), _SHARE_OF_FOUND * found):
            guessed[label] = kind
    return named, guessed


def _covered(parents: Iterable[str], overlaps: Set[_Overlap]) -> set[str]:
    """The old types that the text does mark, though under new labels."""
    found = Counter(own.answer for own in overlaps)
    labelled = Counter(own.answer for own in overlaps if own.label != OUTSIDE)
    return {kind for kind in parents if labelled[kind] > _SHARE_FOR_COVERED * found[kind]}


def _overlaps(model: TaggerModel, sentences: Sequence[Sentence]) -> Iterator[_Overlap]:
    """Each outer name of the text, by the answer at its last word; and each answer that touches none."""
    for sentence, answers in zip(sentences, _answers(model, sentences), strict=True):
        tokens, tags = sentence.tokens, sentence.tags[0]
        for start, end, label in tags_to_spans(tags):
            yield _Overlap(tuple(tokens[start:end]), label, answers[end - 1][2:] or OUTSIDE)
        for start, end, kind in tags_to_spans(answers):
            if set(tags[start:end]) == {OUTSIDE}:
                yield _Overlap(tuple(tokens[start:end]), OUTSIDE, kind)


def _answers(model: TaggerModel, sentences: Sequence[Sentence]) -> Iterator[list[str]]:
    words, pos, columns = (
        [getattr(own, field) for own in sentences] for field in ("tokens", "pos", "columns")
    )
    whole = replace(model, hidden=[])
    for tokens in given_batches(words, None, pos, columns, batch_tokens(model)):
        _, (level,) = whole.levels(tokens, inner=False, with_confidence=False)
        yield from spell_out(level.scheme.tags.tolist(), level.labels, tokens.lengths)
