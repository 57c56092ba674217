"""The encoder in plain NumPy, and a tiny one with random weights."""

import numpy as np

from onoma._kernels.encoder import piece_keys
from onoma._kernels.text import Strings
from onoma.formats.model_file import Contents
from onoma.hash_tables import row_table
from onoma.tagging.encoder import COLUMNS, MOST_PIECES, PIECE_WIDTH, SHAPES, TAPS, WINDOW, Encoder
from onoma.text.folding import fold, folding

OPENING, LATER = ["a", "an", "anna", "g", "gent", "0", "मुं"], ["a", "n", "nt", "e", "0", "बई"]


def random_encoder():
    keys = np.concatenate([piece_keys(folding(), Strings(own), own is OPENING) for own in (OPENING, LATER)])
    rows, random = np.arange(1, len(keys) + 1), np.random.default_rng(0)
    arrays = {name: random.normal(0, 0.1, shape).astype(np.float32) for name, shape in SHAPES.items()}
    arrays["piece_table"] = row_table(keys, rows, 0.7)
    arrays["piece_vectors"] = random.integers(-3, 4, (len(rows) + 1, PIECE_WIDTH)).astype(np.int8)
    return Encoder(Contents({}, arrays))


def pieces_of(word):
    rest, numbers = "".join("0" if letter.isdecimal() else letter for letter in fold([word])[0]), []
    while rest:
        known, first = (fold(LATER), 1 + len(OPENING)) if numbers else (fold(OPENING), 1)
        piece = max((piece for piece in known if rest.startswith(piece)), key=len, default=None)
        numbers.append(0 if piece is None else first + known.index(piece))
        rest = rest[len(piece or " ") :]
    return [*numbers[:-1][: MOST_PIECES - 1], *(numbers[-1:] or [0])]


def encode(arrays, words, codes):
    """One sentence. `codes` has a row for each token and a column for each of COLUMNS."""
    sizes = np.array(list(COLUMNS.values()))
    embedded = arrays["embeddings"][sizes.cumsum() - sizes + np.minimum(codes, sizes - 1)]
    of_tokens = list(COLUMNS).index("mode")
    first = []
    for word, own in zip(words, embedded, strict=True):
        vectors = arrays["piece_vectors"][pieces_of(word)]
        total = np.concatenate([vectors[0], vectors.mean(axis=0), vectors[-1]]) @ arrays["from_pieces"]
        first.append(
            np.maximum(total + arrays["by_count"][len(vectors) - 1] + own[:of_tokens].sum(axis=0), 0)
        )
    padded, from_words = (
        [arrays["edge"]] * 2 + first + [arrays["edge"]] * 2,
        np.hsplit(arrays["from_words"], WINDOW),
    )
    second = np.maximum(
        [sum(padded[at + k] @ from_words[k] for k in range(WINDOW)) for at in range(len(words))]
        + np.mean(first, axis=0) @ arrays["from_sentence"]
        + embedded[:, of_tokens:].sum(axis=1),
        0,
    )
    padded = np.pad(second, ((TAPS // 2, TAPS // 2), (0, 0)))
    around = np.array([(padded[at : at + TAPS] * arrays["taps"]).sum(axis=0) for at in range(len(words))])
    return np.maximum(second + arrays["bias"] + around @ arrays["from_tokens"], 0)
