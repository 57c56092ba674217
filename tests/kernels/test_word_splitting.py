import pickle

import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from onoma._kernels.word_splitting import WordMarks, WordSplitter
from onoma.text import matching
from onoma.text.matching import split_words

UNSPACED = r"[\p{L}&&[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]]"
LETTER = rf"[[\p{{L}}\p{{M}}]--{UNSPACED}--ʼ]"
WORD = regex.compile(
    rf"""(?V1x) {UNSPACED} \p{{M}}* | {LETTER}+ (?: [\xad\u200c\u200d\u2060]+ {LETTER}+ )* | \d+
    | [,;:!?()\[\]|/&+\#@।。，、…\t\f] | \. (?= [\s--[\t\f]] ) | \n [ >]* \r? \n
    """
)
PARTS = [*"aÉß3٣.,-'ʼ_@ \t\f\n\r>\xad\u200d\u0301\ud800कि।我กั😀", "word", "Dr", "Mr", ". ", "\n\n", "एस"]


def reference(text):
    words = []
    for word in WORD.finditer(text):
        follows = words and words[-1][1] + len(words[-1][0]) == word.start()
        if not (word[0] == "." and follows and matching._keeps_stop(words[-1][0])):
            words.append((word[0], word.start()))
    return words


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.text() | st.lists(st.sampled_from(PARTS), max_size=30).map("".join))
def test_any_text_is_split_as_by_the_reference(text):
    assert list(zip(*split_words(text), strict=True)) == reference(text)


def test_words_and_marks_outlast_a_growing_or_new_vocabulary():
    split, marks = WordSplitter(matching._kind_of, bool, 3000).split, WordMarks(len)
    texts = [[str(number * step) for number in range(2000)] for step in (1, 7, 13, 1)]
    for expected, words in zip(texts, [split(" ".join(text))[0] for text in texts], strict=True):
        assert list(words) == expected
        assert list(marks.of(words)) == list(map(len, expected))
        assert pickle.loads(pickle.dumps(marks)).of(words) == marks.of(words)
