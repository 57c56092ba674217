"""The tagger's columns in plain Python, a sentence at a time."""

from collections import Counter
from itertools import groupby

import numpy as np

from onoma._kernels.words import combine, look_up
from onoma.labels import coarse
from onoma.tagging.batch import CAPITALISED, DIGITS, LOWER, SYMBOLS, UNCASED, UPPER

COARSE = ("PER", "ORG", "LOC", "OTHER", "PRO", "EVT")


def combined(first, second):
    return int(combine(np.array([first], np.uint32), np.array([second], np.uint32))[0])


def code_in(table, key):
    return int(look_up(table, np.array([key], np.uint32))[0])


def band(value, *limits):
    return sum(value >= np.float32(limit) for limit in limits)


def judge(model, tokens):
    """The verdict, the fine type and the coarse types' shares."""
    (probabilities,) = model.probabilities([" ".join(token["text"] for token in tokens)])
    shares = np.zeros(len(COARSE), np.float32)
    for label, probability in zip(model.classes, probabilities, strict=True):
        shares[COARSE.index(coarse(label))] += probability
    verdict = 1 + 8 * shares.argmax() + band(shares.max(), 0.4, 0.6, 0.8, 0.95)
    return verdict, 1 + 2 * probabilities.argmax() + (probabilities.max() > np.float32(0.6)), shares


def runs(marked):
    groups = (list(run) for is_marked, run in groupby(range(len(marked)), marked.__getitem__) if is_marked)
    return [(run[0], run[-1] + 1) for run in groups if len(run) <= 12]


def spread(tokens, column, code):
    for at, token in enumerate(tokens):
        token[column] = code << 2 | (at == 0) | (at == len(tokens) - 1) << 1


def add_cases(sentence):
    cases = Counter(min(token["case"], UPPER) for token in sentence)
    capitals = cases[CAPITALISED] + cases[UPPER]
    is_mixed = capitals > 0 if cases[LOWER] else cases[CAPITALISED] > 0 and capitals < 5
    is_cased = is_mixed and cases[UNCASED] < cases[LOWER] + capitals
    for at, token in enumerate(sentence):
        caseless = token["script" if token["case"] > DIGITS else "shape"]
        token["look"] = token["shape"] if is_cased else combined(caseless, caseless)
        token["first"], token["mode"] = 1 + (at == 0), 1 + is_cased
        token["capital"] = is_cased and token["case"] >= CAPITALISED


def add_class(token, table):
    endings = [combined(token["case"], token[part]) for part in ("suffix3", "suffix2", "case")]
    token["pos"] = next(filter(None, (code_in(table, key) for key in [token["word"], *endings])), 0xFFFF)


def add_language(sentence, table):
    tally = Counter()
    for token in sentence:
        ending = token["suffix3"] or token["word"]
        for clue in (combined(token["script"], token["word"]), combined(ending, token["script"])):
            for share in range(3):
                language, strength = divmod(code_in(table, combined(clue, share)), 8)
                tally[language] += strength
    for token in sentence:
        token["language"] = 1 + max(sorted(tally), key=tally.get) if tally.total() else 0


def add_word_gazetteer(token, gazetteer):
    token["verdict"], token["fine"], shares = judge(gazetteer.model, [token])
    for column, share in zip(("as_per", "as_org", "as_loc", "as_other"), shares, strict=False):
        token[column] = 1 + band(share, 0.01, 0.04, 0.12, 0.3, 0.55, 0.8)
    code = code_in(gazetteer.words, token["key"])
    token["alone"], token["part"] = 1 + (code >> 9), 1 + (code >> 2 & 127)
    token["part_place"], token["stem_name"] = 1 + (code & 0x1E3), token["stem"] >> 10
    for column, key in (("sound", "skeleton"), ("stem_sound", "stem_skeleton")):
        if token["script"] > 1:
            token[column] = code_in(gazetteer.skeletons, token[key]) << 3 | token["consonants"]


def add_neighbours(sentence, model):
    for at, token in enumerate(sentence):
        for column, length in (("pair", 2), ("triple", 3)):
            stretch = sentence[at : at + length]
            is_asked = token["mode"] == 1 or (length == 2 and any(own["capital"] for own in stretch))
            if is_asked and sum(own["case"] > DIGITS for own in stretch) == length:
                token[column] = judge(model, stretch)[0]


def add_matches(sentence, names):
    for length in range(2, 7):
        for start, token in enumerate(sentence[: max(len(sentence) - length + 1, 0)]):
            opening, last = token["key"], sentence[start + length - 1]
            for own in sentence[start + 1 : start + length - 1]:
                opening = combined(opening, own["key"])
            code = code_in(names, combined(opening, last["key"]))
            code = code or (last["stem_key"] and code_in(names, combined(opening, last["stem_key"])))
            if code and (token["capital"] or (token["mode"] == 1 and token["case"] > SYMBOLS)):
                for at, place in enumerate([0, *[1] * (length - 2), 2]):
                    sentence[start + at]["match"] = code << 3 | (length > 2) << 2 | place


def add_runs(sentence, model):
    capitals = [token["capital"] for token in sentence]
    words = [1, *(token["word"] for token in sentence), 1]
    for start, end in runs(capitals):
        run = sentence[start:end]
        verdict, fine, _ = judge(model, run)
        spread(run, "run", verdict)
        spread(run, "run_fine", fine)
        for token in run:
            token["run_before"], token["run_after"] = words[start], words[end + 1]
            if len(run) > 1:
                token["run_first"], token["run_last"] = run[0]["word"], run[-1]["word"]
    joined = capitals.copy()
    for start, end in runs([token["case"] == LOWER and token["length"] <= 4 for token in sentence]):
        if end - start <= 2 and start > 0 and end < len(sentence) and capitals[start - 1] and capitals[end]:
            joined[start:end] = [True] * (end - start)
    for start, end in runs(joined):
        if not all(capitals[start:end]):
            spread(sentence[start:end], "long_run", judge(model, sentence[start:end])[0])


def add_echoes(document):
    def in_name(token):
        return token["run"] if token["run_first"] and token["first"] == 1 else 0

    for token in document:
        if token["case"] >= CAPITALISED and not in_name(token):
            same = [other for other in document if other["key"] == token["key"]]
            is_common = any(other["case"] == LOWER and other["mode"] == 2 for other in same)
            token["echo"] = next(filter(None, map(in_name, same)), 0) << 1 | is_common


def tokens_with_columns(maker, batch, starts_document):
    """A mapping from column to value for each token."""
    tokens = [
        Counter({"text": batch.words[at]} | {name: int(own[at]) for name, own in batch.of_words.items()})
        for at in batch.ids
    ]
    documents, start, gazetteer = [[]], 0, maker.gazetteer
    for length, starts in zip(batch.lengths, starts_document, strict=True):
        sentence, start = tokens[start : start + length], start + length
        add_cases(sentence)
        add_language(sentence, maker.languages)
        add_neighbours(sentence, gazetteer.model)
        add_matches(sentence, gazetteer.names)
        add_runs(sentence, gazetteer.model)
        documents += [[]] * starts
        documents[-1] += sentence
    for token in tokens:
        add_class(token, maker.classes)
        add_word_gazetteer(token, gazetteer)
    for document in documents:
        add_echoes(document)
    return tokens
