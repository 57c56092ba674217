"""What the splitting kernel does, in plain Python."""

import unicodedata
from itertools import pairwise

from onoma.text.line_breaks import breaks_sentence
from onoma.text.sentences import MAX_SENTENCE_TOKENS
from onoma.text.tokens import Token, tokenise
from onoma.text.word_cuts import compound_cuts

# U+09F7 and the bar are often typed for a danda.
_CERTAIN_ENDS = frozenset("।॥৷|۔؟。｡！？։።፧។៕။།")
END_MARKS = _CERTAIN_ENDS | frozenset(".!?…．")
_PAUSES = frozenset(",;:،؛，、；：၊")


def tokens_of(text, splits_items):
    for start, _, word in tokenise(text):
        for first, last in pairwise([0, *(compound_cuts(word) if splits_items else ()), len(word)]):
            yield Token(start + first, start + last, word[first:last])


def split_sentences(text, splits_items):
    """The sentences of a text, lazily."""
    sentence = []
    end_mark = ""
    previous_end = 0
    for token in tokens_of(text, splits_items):
        start, end, word = token
        if sentence:
            has_odd_gap = start != previous_end and (start - previous_end > 1 or text[previous_end] != " ")
            if has_odd_gap and breaks_sentence(text, previous_end, start, splits_items):
                yield sentence
                sentence, end_mark = [], ""
            elif end_mark and word[0] not in END_MARKS and not _closes(text, token, previous_end):
                if _opens_sentence(token, sentence, end_mark):
                    yield sentence
                    sentence = []
                end_mark = ""
            if len(sentence) == MAX_SENTENCE_TOKENS:
                cut = _best_cut(sentence)
                yield sentence[:cut]
                sentence = sentence[cut:]
        sentence.append(token)
        previous_end = end
        if word[0] in END_MARKS:
            end_mark = word[0]
    if sentence:
        yield sentence


def _closes(text, token, previous_end):
    """Whether a token is a bracket or quotation mark that belongs with the end mark before it."""
    category = unicodedata.category(token.text[0])
    if category == "Pe":
        return True
    if token.start > previous_end:  # French sets its guillemets apart
        return token.text == "»" and not text[token.end : token.end + 1].strip()
    # German closes with the mark that opens in Chinese, where no space follows a sentence.
    if category == "Pi":
        return not text[token.end : token.end + 1].isalnum()
    return category == "Pf" or token.text in ('"', "'")


def _opens_sentence(token, sentence, end_mark):
    first = token.text[0]
    if end_mark in _CERTAIN_ENDS:
        return True
    if first in _PAUSES or (token.start == sentence[-1].end and unicodedata.east_asian_width(first) != "W"):
        return False
    # Where a sentence has capitals, a small letter shows that it goes on, as after an unknown abbreviation.
    return not first.islower() or not any(earlier.text[0].isupper() for earlier in sentence)


def _best_cut(sentence):
    """The place in the second half of an overlong sentence that is least likely to be inside a name."""

    def safety(cut):
        before, after = sentence[cut - 1], sentence[cut]
        lower_case = after.text[0].islower() + before.text[0].islower()
        return before.text in _PAUSES, lower_case, before.end < after.start, cut

    return max(range(len(sentence) // 2, len(sentence)), key=safety)
