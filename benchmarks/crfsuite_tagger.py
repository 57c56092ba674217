"""python-crfsuite as the rival for tagging, with the usual features."""

import re
from functools import cache

import pycrfsuite

SETTINGS = {"c1": 0.05, "c2": 0.05, "max_iterations": 100}


@cache
def shape(word):
    marks = (
        "X" if c.isupper() else "x" if c.islower() else "9" if c.isdigit() else "u" if c.isalpha() else c
        for c in word
    )
    return re.sub(r"(.)\1+", r"\1", "".join(marks))


def features(tokens):
    """Words and shapes within two tokens, the two word pairs, affixes of 2 to 4, and the first word."""
    words = ["<s>", "<s>", *(token.lower() for token in tokens), "</s>", "</s>"]
    shapes = ["<s>", "<s>", *map(shape, tokens), "</s>", "</s>"]
    rows = []
    for at in range(2, len(words) - 2):
        word = words[at]
        row = ["bias", f"b-1={words[at - 1]}|{word}", f"b+1={word}|{words[at + 1]}"]
        for offset in range(-2, 3):
            row += [f"w{offset}={words[at + offset]}", f"s{offset}={shapes[at + offset]}"]
        for length in (2, 3, 4):
            row += [f"p{length}={word[:length]}", f"x{length}={word[-length:]}"]
        rows.append([*row, "first"] if at == 2 else row)
    return rows


def train(corpus, path):
    trainer = pycrfsuite.Trainer(params=SETTINGS, verbose=False)
    for sentence in corpus.sentences:
        trainer.append(features(sentence.tokens), sentence.tags[0])
    trainer.train(str(path))


def tag(path, sentences):
    """From loading the model to tags."""
    shape.cache_clear()
    tagger = pycrfsuite.Tagger()
    tagger.open(str(path))
    return [tagger.tag(features(tokens)) for tokens in sentences]
