from itertools import pairwise, product

import numpy as np
import pytest

from kernels import matching_reference as reference
from onoma._kernels.alignment import align
from onoma._kernels.postings import best_entries
from onoma.formats.model_file import SHIPPED, load_model
from onoma.matching.model import packed, shipped_model
from onoma.matching.words import Names, read_words

NAMES = """Mohandas K. Gandhi|मोहनदास करमचंद गांधी|Gandhy Mohan Das|கணபதி காந்தி|G. Gandhi|Xi Jinping|习近平
|김정은|Kim Jong-un|Bank of Intl Trade 2|BIT II|Bank for International Tarde|Bill Smith Jr|William Smyth Sr
|Уильям Смит|a a a|aaa|𐐀𐐁 &""".split("|")
NAMES += ["x" * 70, "x" * 69 + " y", "ab " * 40]


def plain_words(names):
    arrays, model = (
        load_model(SHIPPED / "matcher.model", "matcher", lambda contents: contents.arrays),
        names.model,
    )

    def row(number):
        own = slice(*arrays["row_starts"][number : number + 2])
        chunks = [
            chunk.to_bytes(8, "little")[: chunk >> 56].decode() for chunk in arrays["chunks"][own].tolist()
        ]
        return list(zip(chunks, arrays["chances"][own].tolist(), strict=True))

    words = []
    for at, text in enumerate(names.words):
        rows, number = model.rows(*packed([text], "utf-32-le", np.uint32))[: len(text)], names.known[at]
        own = slice(*arrays["partner_starts"][number : number + 2])
        partners = tuple(
            zip(arrays["partners"][own].tolist(), arrays["strengths"][own].tolist(), strict=True)
        )
        flags = not text.isascii(), text.isdigit() or text in ("&", "ii", "jr", "sr"), not names.is_core[at]
        words.append(
            reference.Word(text, list(map(row, rows)), names.spellings[at], *flags, number, partners)
        )
    return [[words[at] for at in names.word_of[start:end]] for start, end in pairwise(names.starts)]


def test_words_are_linked_as_by_the_reference():
    model, person = shipped_model(), np.ones(len(NAMES), np.float32)
    names = Names(model, read_words(model, NAMES, person), person)
    plain, pairs = plain_words(names), np.array(list(product(range(len(NAMES)), repeat=2)), np.int32)
    places, measures = align(model.tables, names.for_kernel, names.for_kernel, pairs)
    assert set(places[:, 1]) == set(range(6))
    for number, (a, b) in enumerate(pairs):
        links = np.hstack([places[:, 1:], measures])[places[:, 0] == number]
        assert links == pytest.approx(np.array(reference.align(plain[a], plain[b])), abs=1e-4), (
            NAMES[a],
            NAMES[b],
        )


@pytest.mark.parametrize("seed", range(20))
def test_candidates_are_those_of_the_reference(seed):
    random = np.random.default_rng(seed)
    postings = random.integers(0, 30, 200).astype(np.uint64) | np.uint64(7 << 32)
    starts, owners = random.integers(0, 180, 2 * seed), np.sort(random.integers(0, 24, 2 * seed))
    bounds = np.column_stack(
        [
            owners // 4,
            owners % 4,
            starts,
            starts + random.integers(1, 20, 2 * seed),
            random.integers(1, 99, 2 * seed),
        ]
    )
    handicaps = random.integers(0, 20, 30).astype(np.float32)
    expected = reference.best_entries(postings.tolist(), bounds.tolist(), handicaps.tolist(), 5, 0.5)
    assert best_entries(postings, bounds, handicaps, 5, 0.5).tolist() == expected
