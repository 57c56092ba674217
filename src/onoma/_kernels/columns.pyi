import numpy as np
from numpy.typing import NDArray

CASE_COLUMNS: tuple[str, ...]
RUN_COLUMNS: tuple[str, ...]
UNKNOWN_CLASS: int
LANGUAGE_SHARES: int

class Marks:
    attributes: NDArray[np.uint32]
    starts: NDArray[np.int64]
    sentences: NDArray[np.int64]
    documents: NDArray[np.int64]
    cases: NDArray[np.uint32]
    is_first: NDArray[np.bool_]
    is_last: NDArray[np.bool_]
    is_cased: NDArray[np.bool_]
    def __init__(
        self,
        attributes: NDArray[np.uint32],
        ids: NDArray[np.intp],
        lengths: NDArray[np.int64],
        starts_document: NDArray[np.bool_],
    ) -> None: ...

def case_columns(marks: Marks) -> NDArray[np.uint32]: ...
def run_columns(marks: Marks) -> NDArray[np.uint32]: ...
def class_keys(marks: Marks) -> NDArray[np.uint32]: ...
def classes(marks: Marks, table: NDArray[np.uint32]) -> NDArray[np.uint32]: ...
def language_clues(marks: Marks) -> NDArray[np.uint32]: ...
def languages(marks: Marks, table: NDArray[np.uint32]) -> NDArray[np.uint32]: ...
