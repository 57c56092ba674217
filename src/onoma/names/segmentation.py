"""Word segmentation of names that have lost their spaces, such as ACMECARBONINDIAPRIVATELIMITED.

A long word that a model doubts is split at the common words of names, and the model is asked again. Most long
words hold some short word by chance, so the second answer counts only if it is sure and the split is telling.
"""

import functools
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from onoma.labels import OTHER, broader
from onoma.names.batches import Score
from onoma.text.folding import fold

NAME_WORDS = Path(__file__).with_name("name_words.txt")

# Model-written. Forms that also end ordinary words, as AG ends Donnerstag, prove nothing and are left out.
_LEGAL_FORMS = tuple(
    """ltd limited llc llp plc pllc inc incorporated corp gmbh gmbhcokg sarl eurl sprl srl ltda eireli sadecv
    bvba spzoo sro kft zrt nyrt oyj bhd tbk ltdsti jsc pjsc ojsc fze fzco dmcc ооо लिमिटेड""".split()
)
_LEADING_FORMS = ("ооо", "зао", "оао", "pjsc", "ojsc")
_SHORT_WORDS = ("pvt", "pty", "pte", "sdn", "and", "und", "the", "for", "sri")
_LOOKALIKES = ("delimited", "unlimited", "unincorporated")  # they only end like a legal form
_LINKS = ("de", "co")  # all else between two known words has three letters or more
_PUNCTUATION = re.compile(r"[&.,'\"()-]")
_NO_LETTER = re.compile(r"[\0-`{-\x7f]")  # of ASCII, in folded text
_CODE_SIGN = re.compile(r"[ @/\\:_=]|\d{4}")
_RANDOM = re.compile(r"[b-df-hj-np-tv-xz]{5}|\D\d+\D+\d")  # such a code may end in LLC by chance
_KEY = 3  # letters, which every known word has
# Chosen on the dev names and lists, with benchmarks/columns.py.
_SHORTEST, _LONGEST = 11, 100
_LONG = 16  # letters, from which two known words are seldom chance
_SURE, _SETTLED, _LIKELY, _POSSIBLE = 0.95, 0.8, 0.5, 0.05  # probabilities
_WORD_COST, _GAP_COST = 1.5, 2.0  # against a gain of 1 for each letter of a known word


class Segmenter:
    """Scores names with a model, having put the spaces back into those that have lost them."""

    def __init__(self, classes: tuple[str, ...]) -> None:
        labels = np.array([broader(label) for label in classes])
        self._kinds = np.unique(labels)
        self._members = (labels[:, None] == self._kinds).astype(np.float32)
        self._person = self._kinds.tolist().index("PER")
        self._settled = np.where(labels == OTHER, _SURE, _SETTLED).astype(np.float32)

    def probabilities(self, score: Score, names: Sequence[str | None]) -> NDArray[np.float32]:
        probabilities = score(names)
        if not (splits := self._splits(names, probabilities)):
            return probabilities
        rows, spaced = list(splits), score([" ".join(words) for words in splits.values()])
        by_kind = self._by_kind(spaced)
        best = by_kind.argmax(axis=1)
        for at in np.flatnonzero((by_kind.max(axis=1) >= _SURE) & (self._kinds[best] != OTHER)).tolist():
            words = splits[rows[at]]
            if _is_evident(words) or (best[at] == self._person and self._are_name_parts(score, words)):
                probabilities[rows[at]] = spaced[at]
        return probabilities

    def _splits(
        self, names: Sequence[str | None], probabilities: NDArray[np.float32]
    ) -> dict[int, list[str]]:
        """Split the long, spaceless names that the model doubts. The cheapest tests come first."""
        is_doubted = np.ones(len(names), bool)
        is_doubted[np.flatnonzero(probabilities >= self._settled) // len(self._settled)] = False
        rows = [
            row
            for row in np.flatnonzero(is_doubted).tolist()
            if (name := names[row]) and len(name) >= _SHORTEST and " " not in name.strip()
        ]
        if not rows:
            return {}
        by_kind = self._by_kind(probabilities[rows])
        is_open = by_kind.max(axis=1) < _SURE
        rows, of_person = np.compress(is_open, rows).tolist(), by_kind[is_open, self._person].tolist()
        return {
            row: words
            for row, folded, chance in zip(rows, fold([names[row] for row in rows]), of_person, strict=True)
            if (len(folded) >= _LONG or chance >= _POSSIBLE or _has_legal_form(folded.rstrip(".")))
            and len(words := split_words(folded)) > 1
        }

    def _are_name_parts(self, score: Score, words: list[str]) -> bool:
        """Tell whether the model takes each unknown word for a given name or a surname."""
        by_kind = self._by_kind(score([word for word in words if word not in _vocabulary().words]))
        return bool((by_kind[:, self._person] >= _LIKELY).all())

    def _by_kind(self, probabilities: NDArray[np.float32]) -> NDArray[np.float32]:
        """Add up the probabilities of each coarse type. BLAS would round them by the size of the batch."""
        return np.asarray(np.einsum("ij,jk->ik", probabilities, self._members))


@functools.lru_cache
def segmenter(classes: tuple[str, ...]) -> Segmenter | None:
    """Give the segmenter for a model's types, or None if it lacks those by which a split is judged."""
    return Segmenter(classes) if {"PER", "ORG", OTHER}.issubset(map(broader, classes)) else None


class _Vocabulary:
    """Holds the known words, indexed by their first letters and by their last."""

    def __init__(self, words: list[str]) -> None:
        self.words = frozenset(words)
        self.by_start: dict[str, tuple[str, ...]] = {}
        self.by_end: dict[str, tuple[str, ...]] = {}
        for word in dict.fromkeys(words):
            for index, key in ((self.by_start, word[:_KEY]), (self.by_end, word[-_KEY:])):
                index[key] = (*index.get(key, ()), word)

    def is_at_an_end(self, letters: str) -> bool:
        return letters.endswith(self.by_end.get(letters[-_KEY:], ())) or letters.startswith(
            self.by_start.get(letters[:_KEY], ())
        )


@functools.cache
def _vocabulary() -> _Vocabulary:
    words = NAME_WORDS.read_text("utf-8").split()
    return _Vocabulary([*words, *_LEGAL_FORMS, *_LEADING_FORMS, *_SHORT_WORDS])


def split_words(folded: str) -> list[str]:
    """Split a folded name so that known words cover most of it. What lies between them stays whole."""
    letters, vocabulary = folded, _vocabulary()
    if not folded.isalpha() and _NO_LETTER.search(folded):
        letters = _PUNCTUATION.sub("", folded)
        if not _has_legal_form(letters) or _CODE_SIGN.search(letters):  # as a code or an address has
            return [folded]
    if not (_SHORTEST <= len(letters) <= _LONGEST and vocabulary.is_at_an_end(letters)):
        return [folded]
    paths: list[tuple[float, int, list[str]]] = [(0, 0, [])]  # each with its gain, its end and its words

    def best_up_to(start: int) -> tuple[float, list[str]]:
        return max(
            (gain - _GAP_COST, [*words, letters[end:start]]) if end < start else (gain, words)
            for gain, end, words in paths
            if end in (0, start) or start - end >= _KEY or letters[end:start] in _LINKS
        )

    for start in range(len(letters)):
        if (known := vocabulary.by_start.get(letters[start : start + _KEY])) and letters.startswith(
            known, start
        ):
            gain, words = best_up_to(start)
            for word in known:
                if letters.startswith(word, start):
                    end, with_word = start + len(word), gain + len(word) - _WORD_COST
                    paths.append((with_word, end, [*words, word]))
                    if letters.startswith("of", end):  # too short to look for anywhere else
                        paths.append((with_word + 1, end + 2, [*words, word, "of"]))
    return best_up_to(len(letters))[1]


def _has_legal_form(letters: str) -> bool:
    ends_so = letters.endswith(_LEGAL_FORMS) and not letters.endswith(_LOOKALIKES)
    return ends_so or letters.startswith(_LEADING_FORMS)


def _is_evident(words: list[str]) -> bool:
    """Tell whether a name has a legal form, or more known words than chance would give."""
    letters, known = "".join(words), sum(word in _vocabulary().words or word == "of" for word in words)
    if _has_legal_form(letters):
        return known >= 2 or not any(map(_RANDOM.search, words))
    return known >= 2 and len(letters) >= _LONG
