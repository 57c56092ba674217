import numpy as np
from numpy.typing import NDArray

from onoma._kernels.text import Folding, Strings

def piece_keys(folding: Folding, pieces: Strings, opening: bool) -> NDArray[np.uint64]: ...
def split_words(folding: Folding, words: Strings, slots: NDArray[np.uint32]) -> NDArray[np.int32]: ...

class Network:
    def __init__(
        self,
        piece_vectors: NDArray[np.int8],
        from_pieces: NDArray[np.float32],
        by_count: NDArray[np.float32],
        from_words: NDArray[np.float32],
        edge: NDArray[np.float32],
        from_sentence: NDArray[np.float32],
        taps: NDArray[np.float32],
        from_tokens: NDArray[np.float32],
        bias: NDArray[np.float32],
        embeddings: NDArray[np.float32],
        sizes: NDArray[np.int64],
    ) -> None: ...
    def encode(
        self,
        pieces: NDArray[np.int32],
        word_codes: NDArray[np.uint32],
        token_codes: NDArray[np.uint32],
        ids: NDArray[np.intp],
        lengths: NDArray[np.int64],
        out: NDArray[np.float32],
        weights: NDArray[np.float32] | None = None,
    ) -> None: ...

def add_products(
    vectors: NDArray[np.float32], weights: NDArray[np.float32], scores: NDArray[np.float32]
) -> None: ...
