"""Made-up names in many scripts, for pseudo-rehearsal: they stand in for training data not at hand."""

from collections import defaultdict
from random import Random

import polars as pl
import regex

from onoma.labels import TYPES
from onoma.names.augmentation import Synthesiser, lexicon

_CONTEXT = 2  # letters
_NAMESAKES_PER_USE = 8
_MOST_NAMESAKES_OF_A_WORD = 40
_AMPLE_USES = 20
_MOST_NAMESAKES = 200_000
_NUMBER_FORMS = (
    "{0}",
    "-{0}",
    "{0:,}",
    "{0}.{1:02}",
    "{0},{1:02}",
    "{0}-{1}",
    "{1:02}/{1:02}/{0}",
    "{0} {1}",
    "{1}%",
)


def pseudo_names(count: int, seed: int) -> list[str]:
    """About `count`: runs of words that look like the lexicon's, and its templates filled with them."""
    random, groups = Random(seed), lexicon(TYPES)
    entries = " ".join(entry for group in groups for entries in group.lists.values() for entry in entries)
    following: defaultdict[str, list[str]] = defaultdict(list)
    for word in sorted(set(regex.findall(r"[\p{L}\p{M}]{2,}", entries.lower()))):
        padded = " " * _CONTEXT + word + " "
        for at in range(len(word) + 1):
            following[padded[at : at + _CONTEXT]].append(padded[at + _CONTEXT])

    def made_up_word() -> str:
        word = " " * _CONTEXT
        while (letter := random.choice(following[word[-_CONTEXT:]])) != " " and len(word) < 16:
            word += letter
        return word.strip()

    by_script: defaultdict[int, list[str]] = defaultdict(list)
    words = [word for word in (made_up_word() for _ in range(count)) if len(word) > 3 or word > "\u3000"]
    for word in words:
        by_script[_script(word)].append(word)

    def made_up_name(length: int) -> str:
        first = random.choice(words)
        return " ".join([first, *random.choices(by_script[_script(first)], k=length - 1)])

    runs = [made_up_name(random.choice([1, 1, 2, 2, 3])) for _ in range(count * 2 // 3)]
    rows = pl.DataFrame({"name": runs, "type": random.choices(TYPES, k=len(runs))}).with_columns(
        lang=pl.lit(None, pl.String)
    )
    filled = Synthesiser(rows, groups, seed).names(dict.fromkeys(TYPES, count // 3 // len(TYPES)))
    return runs + filled["name"].to_list()


def namesakes(names: list[str], others: list[str], seed: int) -> list[str]:
    """Each keeps one word of a name in its place. The rest are words of `others`, in the same script.

    A word that very many of the names have gets none.
    """
    random = Random(seed)
    by_script: defaultdict[int, list[str]] = defaultdict(list)
    for word in filter(str.isalpha, " ".join(others).split()):
        by_script[_script(word)].append(word)
    uses: defaultdict[str, list[tuple[list[str], int]]] = defaultdict(list)
    for words in map(str.split, names):
        for at, word in enumerate(words if len(words) > 1 else []):
            uses[word].append((words, at))
    chosen = [
        use
        for own in uses.values()
        if len(own) < _AMPLE_USES
        for use in random.choices(own, k=min(_NAMESAKES_PER_USE * len(own), _MOST_NAMESAKES_OF_A_WORD))
    ]
    return [
        " ".join(
            word if at == kept else random.choice(by_script[_script(word)] or by_script[0])
            for at, word in enumerate(words)
        )
        for words, kept in random.sample(chosen, min(len(chosen), _MOST_NAMESAKES))
    ]


def numbers(count: int, seed: int) -> list[str]:
    """Amounts, dates and codes."""
    random = Random(seed)
    return [
        form.format(random.randrange(10 ** random.randint(1, 9)), random.randrange(100))
        for form in random.choices(_NUMBER_FORMS, k=count)
    ]


def _script(word: str) -> int:
    return 0 if word < "\u0370" else min(ord(word[0]), 0x3000) >> 7
