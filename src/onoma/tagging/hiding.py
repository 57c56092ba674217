"""What it costs to take a word for a name of a type that its corpus does not mark.

With no cost, nothing speaks against that type there, and ordinary words drift into it: most of all in a
language that is new to the text which does mark the type. A high cost everywhere would unlearn the real
names. So a sentence pays more, the fewer of its words that text has.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable

from onoma.formats.corpora import Sentence

_MOST = 2.0
_FREE_SHARE = 0.5  # of strange words, which a sentence of the same language may well have


class HidingCosts:
    """Gives a sentence's cost for each token that is put in such a name, as a loss of log probability."""

    def __init__(self, sentences: Iterable[Sentence], known_types: Collection[str] = ()) -> None:
        """`known_types` are those that a tagger which is taught has learnt elsewhere. They cost nothing."""
        groups = defaultdict(list)
        for sentence in sentences:
            groups[sentence.left_out()].append(sentence)
        # For each type that some sentences leave out and others mark, the words of those others.
        self._known: dict[str, set[str]] = defaultdict(set)
        left_out = frozenset[str]().union(*groups).difference(known_types)
        for types, alike in groups.items():
            if marked := left_out - types:
                words = set(map(str.lower, {token for sentence in alike for token in sentence.tokens}))
                for kind in marked:
                    self._known[kind] |= words

    @property
    def types(self) -> Collection[str]:
        """Those that may cost something."""
        return self._known.keys()

    def __call__(self, sentence: Sentence) -> float:
        if not (self._known and (types := sentence.left_out().intersection(self._known))):
            return 0
        words = [token.lower() for token in sentence.tokens if any(map(str.isalpha, token))]
        strangers = max(sum(word not in self._known[kind] for word in words) for kind in types)
        return _MOST * (max(strangers / max(len(words), 1) - _FREE_SHARE, 0) / (1 - _FREE_SHARE)) ** 2
