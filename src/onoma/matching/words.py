"""Names as the matcher reads them: words, each with a Latin spelling and with features."""

import unicodedata
from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np
import regex
from numpy.typing import NDArray

from onoma._kernels.alignment import Words
from onoma.columns import overlong_rows
from onoma.labels import usual_name
from onoma.matching.model import WORD_CLASSES, MatchModel, packed, trigrams
from onoma.names.classifier import shipped_classifier
from onoma.text.endings import any_endings
from onoma.text.folding import fold

_MOST_WORDS = 24  # as in _kernels/alignment.pyx, and so are the flags
_FOREIGN, _NUMBER, _MINOR = 1, 2, 4
_WORD = regex.compile(r"[a-z]+|[0-9]+|&|[[\p{L}\p{M}]--[a-z]]+", regex.V1)
_SCRIPTS = [(0x590, 0x900), (0x900, 0xD80), (0x3400, 0xA000)]  # with no vowels, Indian, and Han
_AROUND_A_NAME = [WORD_CLASSES.index(name) for name in ("title", "legal", "minor", "generation")]
_LIKELY = 0.5
_MOST_STEMS = 2


def split_words(folded: str) -> list[str]:
    """Split a folded name into its words and numbers. Korean syllables become their letters."""
    words = _WORD.findall(folded.replace("'", ""))
    if folded.isascii():
        return words
    return [unicodedata.normalize("NFD", word) if "가" <= word[0] <= "힣" else word for word in words]


def personhood(names: Sequence[str | None], label: str | None = None) -> NDArray[np.float32]:
    """Give the probability that each name is a person's: by their known type, or else by the classifier."""
    if label is not None:
        return np.full(len(names), usual_name(label) == "PER", np.float32)
    classifier = shipped_classifier()
    return classifier.predict_proba(names)[:, classifier.types_.index("PER")].copy()


def read_words(
    model: MatchModel, names: Sequence[str | None], person: NDArray[np.float32]
) -> list[list[str]]:
    """Split names into words. A person's surname goes last, and a legal form gets its usual spelling."""
    split = []
    for name, is_person in zip(fold(names), (person > _LIKELY).tolist(), strict=True):
        words = split_words(name)
        if not is_person:
            words = model.any_phrase.sub(lambda found: model.phrases[found[0]], " ".join(words)).split()
        elif name.count(",") == 1:
            cut = len(split_words(name.partition(",")[0]))
            if (
                not model.classes[[model.numbers.get(word, 0) for word in words[cut:]]][:, _AROUND_A_NAME]
                .any(1)
                .all()
            ):
                words = words[cut:] + words[:cut]
        if len(words) > _MOST_WORDS:
            words[_MOST_WORDS - 1 :] = ["".join(words[_MOST_WORDS - 1 :])]
        split.append(words)
    for row in overlong_rows(list(names)):  # such a cell is no name
        split[row] = []
    return split


def uninflected(model: MatchModel, words: list[str]) -> list[list[str]]:
    """List what a name may be without its case endings, unless its last word is usual as it stands."""

    def count(word: str) -> float:
        return float(model.counts[model.numbers.get(word, 0)])

    def stems(word: str, forms: Callable[[str], tuple[str, ...]]) -> list[str]:
        found = ["".join(split_words(own)) for own in forms(unicodedata.normalize("NFC", word))[1:]]
        if usual := [stem for stem in found if count(stem) > 2 * count(word)]:
            return [max(usual, key=count)]
        return [] if count(word) else found[:_MOST_STEMS]

    endings = any_endings(clear_only=True)
    if not words or not (lasts := stems(words[-1], endings.forms)):
        return []
    inner = [next(filter(count, stems(word, endings.inner_forms)), word) for word in words[:-1]]
    return [[*inner, last] for last in lasts if last]


class Names:
    """Holds a batch of names. A token is one use of a word, and `word_of` gives its number in `words`."""

    def __init__(
        self, model: MatchModel, split: Sequence[Sequence[str]], person: NDArray[np.float32]
    ) -> None:
        numbers: dict[str, int] = {}
        tokens = [numbers.setdefault(word, len(numbers)) for word in chain.from_iterable(split)]
        self.model, self.person, self.words = model, person, list(numbers)
        self.word_of, self.starts = (
            np.array(tokens, np.int32),
            np.cumsum([0, *map(len, split)], dtype=np.int32),
        )
        self.sizes = np.diff(self.starts)
        self.known = known = np.array([model.numbers.get(word, 0) for word in self.words], np.int32)
        letter_starts, codes = packed(self.words, "utf-32-le", np.uint32)
        rows, self.first_letters = model.rows(letter_starts, codes), codes[letter_starts[:-1]]
        self.spellings = [
            word
            if word.isascii()
            else model.spellings[known[at]] or model.spell(rows[letter_starts[at] : letter_starts[at + 1]])
            for at, word in enumerate(self.words)
        ]
        spelling_starts, letters = packed(self.spellings, "ascii", np.uint8)

        classes, is_foreign = model.classes[known], self.first_letters > ord("z")
        is_number = (self.first_letters <= ord("9")) | classes[:, WORD_CLASSES.index("generation")]
        self.is_core: NDArray[np.bool_] = ~np.asarray(classes[:, _AROUND_A_NAME].any(1))
        flags = is_foreign * _FOREIGN + is_number * _NUMBER + ~self.is_core * _MINOR
        self.for_kernel = Words(
            self.starts,
            self.word_of,
            letter_starts,
            codes,
            rows,
            spelling_starts,
            letters,
            known,
            flags.astype(np.uint8),
        )

        self.lengths = lengths = np.diff(spelling_starts)
        counts = model.counts[known]
        surprise = np.diff(
            np.r_[0, model.surprise[trigrams(spelling_starts, letters)].cumsum(dtype=float)][spelling_starts]
        )
        scripts = [(self.first_letters >= start) & (self.first_letters < end) for start, end in _SCRIPTS]
        measures = [np.log1p(lengths) / 2, lengths == 1, np.minimum(surprise, 40) / 20, np.log1p(counts) / 5]
        columns = [*measures, model.dropped[known], is_foreign, is_number, *scripts, classes]
        # The last row is for no word at all.
        self.features = np.pad(np.column_stack([own.astype(np.float32) for own in columns]), [(0, 1), (0, 0)])
        self.endings = letters[spelling_starts[1:] - 1]

        # Where each token stands among the core words of its name, which leave out titles and legal forms.
        self.name_of = np.repeat(np.arange(len(split), dtype=np.int32), self.sizes)
        cores = np.r_[0, self.is_core[self.word_of].cumsum()].astype(np.int32)
        self.cores_before = cores[:-1] - cores[self.starts[:-1]][self.name_of]
        self.cores_after = cores[self.starts[1:]][self.name_of] - cores[1:]

    def __len__(self) -> int:
        return len(self.sizes)

    def uses(self) -> NDArray[np.float32]:
        """Count the uses of each word."""
        return np.bincount(self.word_of).astype(np.float32)


class Forms(Names):
    """Holds names, and after them their forms without case endings. `owners` gives the name of each."""

    def __init__(self, model: MatchModel, split: Sequence[list[str]], person: NDArray[np.float32]) -> None:
        more = [(at, form) for at, words in enumerate(split) for form in uninflected(model, words)]
        self.count, self.owners = (
            len(split),
            np.array([*range(len(split)), *(at for at, _ in more)], np.int32),
        )
        super().__init__(model, [*split, *(form for _, form in more)], person[self.owners])
