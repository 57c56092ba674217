"""The encoder: a small network that gives each token a vector, which the CRF reads beside its features.

A folded word is cut into the pieces of a multilingual language model, whose embeddings gave each piece its
vector. Three layers follow, each a sum with what is under 0 made 0:

1. For each word: its first piece, the mean of its pieces, its last piece, their count, and WORD_COLUMNS.
2. For each token: the words within two tokens, the mean of its sentence's words, and TOKEN_COLUMNS.
3. For each token: the second layer there, and its weighted sum within three tokens, by `taps`.

All of this is part of the model format. recipes/encoder.py trains it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from onoma._kernels.encoder import Network, split_words
from onoma._kernels.memory import page_aligned
from onoma.formats.model_file import Contents
from onoma.tagging.batch import Batch
from onoma.tagging.crf.model import VECTOR_WIDTH
from onoma.tagging.crf.templates import Columns
from onoma.text.folding import folding

# How many codes of each column have an embedding of their own.
WORD_COLUMNS = {
    **{"case": 8, "length": 16, "verdict": 64, "fine": 40, "as_per": 8, "as_org": 8, "as_loc": 8},
    **{"as_other": 8, "alone": 130, "part": 130, "part_place": 486, "stem_name": 576, "sound": 1024},
}
TOKEN_COLUMNS = {"mode": 3, "match": 128, "run": 256, "long_run": 256}
COLUMNS = WORD_COLUMNS | TOKEN_COLUMNS

# Fixed by the kernel.
PIECE_WIDTH = 32
MOST_PIECES = 8
WINDOW = 5
TAPS = 7
SHAPES = {
    "from_pieces": (3 * PIECE_WIDTH, VECTOR_WIDTH),
    "by_count": (MOST_PIECES, VECTOR_WIDTH),
    "from_words": (VECTOR_WIDTH, WINDOW * VECTOR_WIDTH),
    "edge": (VECTOR_WIDTH,),
    "from_sentence": (VECTOR_WIDTH, VECTOR_WIDTH),
    "taps": (TAPS, VECTOR_WIDTH),
    "from_tokens": (VECTOR_WIDTH, VECTOR_WIDTH),
    "bias": (VECTOR_WIDTH,),
    "embeddings": (sum(COLUMNS.values()), VECTOR_WIDTH),
}


class Inputs(NamedTuple):
    pieces: NDArray[np.int32]
    word_codes: NDArray[np.uint32]
    token_codes: NDArray[np.uint32]
    ids: NDArray[np.intp]
    lengths: NDArray[np.int64]


def inputs_of(batch: Batch, columns: Columns, piece_table: NDArray[np.uint32]) -> Inputs:
    examples = np.zeros(len(batch.words), np.intp)
    examples[batch.ids] = np.arange(len(batch))
    return Inputs(
        split_words(folding(), batch.strings, piece_table),
        np.array([columns[name][examples] for name in WORD_COLUMNS]),
        np.array([columns[name][:] for name in TOKEN_COLUMNS]),
        batch.ids,
        batch.lengths,
    )


class Encoder:
    columns, width = frozenset(COLUMNS), VECTOR_WIDTH

    def __init__(self, contents: Contents) -> None:
        contents.refuse_unknown("piece_table", "piece_vectors", *SHAPES)
        self.contents = contents
        self._piece_table = contents.array("piece_table", np.uint32, None, 2)
        layers = {name: contents.array(name, np.float32, *shape) for name, shape in SHAPES.items()}
        self._network = Network(
            contents.array("piece_vectors", np.int8, None, PIECE_WIDTH),
            sizes=np.array(list(COLUMNS.values())),
            **{name: page_aligned(weights) for name, weights in layers.items()},
        )

    def vectors(self, batch: Batch, columns: Columns) -> NDArray[np.float32]:
        vectors = np.empty((len(batch), VECTOR_WIDTH), np.float32)
        self._network.encode(*inputs_of(batch, columns, self._piece_table), vectors)
        return vectors

    def add_scores(
        self, batch: Batch, columns: Columns, weights: NDArray[np.float32], scores: NDArray[np.float32]
    ) -> None:
        """What `add_products` does with the vectors, but without ever holding them all."""
        self._network.encode(*inputs_of(batch, columns, self._piece_table), scores, weights)
