"""Name knowledge: a small name model and tables of known words and names, turned into feature columns.

A word's code has 16 bits. From the top: whether it is a name by itself, that name's kind (3) and how well it
is attested (2); whether it is also a common word; then, of the names that it is part of, their commonest kind
(3), that kind's share (2), their number (2) and its usual place in them (2).
"""

from typing import Self

import numpy as np
from numpy.typing import NDArray

from onoma._kernels.words import combine, look_up
from onoma.formats.model_file import Contents
from onoma.names.fast.model import FastModel
from onoma.names.labels import coarse
from onoma.tagging.batch import CAPITALISED, DIGITS, LOWER, SYMBOLS, Batch
from onoma.tagging.crf.model import ranges
from onoma.tagging.crf.templates import ByWord, Columns

KINDS = ("PER", "ORG", "LOC-GP", "LOC", "PRO", "EVT", "OTHER")
LONGEST_NAME = 6
WORD_COLUMNS = ("verdict", "fine", "as_per", "as_org", "as_loc", "as_other", "alone", "part", "part_place")
COLUMNS = frozenset(
    {
        *WORD_COLUMNS,
        "stem_name",
        "sound",
        "stem_sound",
        "pair",
        "triple",
        "match",
        "run",
        "run_fine",
        "long_run",
        "echo",
    }
)

_COARSE = ("PER", "ORG", "LOC", "OTHER", "PRO", "EVT")
_SURE = np.array([0.4, 0.6, 0.8, 0.95], np.float32)
_LIKELY = np.array([0.01, 0.04, 0.12, 0.3, 0.55, 0.8], np.float32)
_LONGEST_LINK = 3


class Knowledge:
    def __init__(
        self,
        model: FastModel,
        words: NDArray[np.uint32],
        names: NDArray[np.uint32],
        skeletons: NDArray[np.uint32],
    ) -> None:
        self.model, self.words, self.names, self.skeletons = model, words, names, skeletons
        self._members = [
            [at for at, label in enumerate(model.classes) if coarse(label) == kind] for kind in _COARSE
        ]

    def contents(self) -> Contents:
        contents = Contents({}, {"words": self.words, "names": self.names, "skeletons": self.skeletons})
        contents.add("model", self.model.contents)
        return contents

    @classmethod
    def restore(cls, contents: Contents) -> Self:
        contents.refuse_unknown("model", "words", "names", "skeletons")
        tables = (contents.array(name, np.uint32, None) for name in ("words", "names", "skeletons"))
        return cls(FastModel(contents.part("model")), *tables)

    def columns(self, batch: Batch) -> Columns:
        codes = look_up(self.words, batch.of_words["key"])
        shares, verdicts, fine = self._judge(batch.words)
        stems = batch.of_words["stem"]
        of_words = [
            *(verdicts, fine),
            *(_band(share, _LIKELY) + 1 for share in shares[:4]),
            *((codes >> 9) + 1, (codes >> 2 & 127) + 1, (codes & 0x1E3) + 1),
        ]
        columns: Columns = {
            name: ByWord(values, batch.ids) for name, values in zip(WORD_COLUMNS, of_words, strict=True)
        }
        columns["stem_name"] = ByWord(stems >> np.uint32(10), batch.ids)
        is_foreign = batch.of_words["script"] > 1
        for name, attribute in (("sound", "skeleton"), ("stem_sound", "stem_skeleton")):
            sounds = look_up(self.skeletons, batch.of_words[attribute]) << 3 | batch.of_words["consonants"]
            columns[name] = ByWord(sounds * is_foreign, batch.ids)
        columns["match"] = self._matches(batch)
        return columns | self._stretches(batch) | self._runs(batch, columns)

    def _judge(self, names: list[str]) -> tuple[NDArray[np.float32], NDArray[np.uint32], NDArray[np.uint32]]:
        """Each coarse type's probability, and codes for the likeliest coarse and fine types."""
        probabilities = self.model.probabilities(names)
        # Not a matrix product, whose rounding would depend on the size of the batch.
        shares = np.zeros((len(_COARSE), len(names)), np.float32)
        for share, members in zip(shares, self._members, strict=True):
            for member in members:
                share += probabilities[:, member]
        verdicts = 1 + shares.argmax(axis=0).astype(np.uint32) * 8 + _band(shares.max(axis=0), _SURE)
        best = probabilities.argmax(axis=1)
        fine = 1 + best * 2 + (probabilities[np.arange(len(names)), best] > 0.6)
        return shares, verdicts, fine.astype(np.uint32)

    def _judge_spans(
        self, batch: Batch, starts: NDArray[np.intp], ends: NDArray[np.intp]
    ) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
        tokens = np.array(batch.words, object)[batch.ids].tolist()
        spans = zip(starts.tolist(), ends.tolist(), strict=True)
        return self._judge([" ".join(tokens[start:end]) for start, end in spans])[1:]

    def _stretches(self, batch: Batch) -> dict[str, NDArray[np.uint32]]:
        """Verdicts on two and three words from each token on. Where case tells, only pairs with a capital."""
        is_word = batch.cases > DIGITS
        is_pair = is_word & batch.shifted(is_word, 1) & ~batch.is_last
        is_capital = batch.cases >= CAPITALISED
        wanted = {
            "pair": (2, is_pair & (~batch.is_cased | is_capital | batch.shifted(is_capital, 1))),
            "triple": (3, is_pair & batch.shifted(is_pair, 1) & ~batch.is_cased),
        }
        columns = {}
        for name, (length, marked) in wanted.items():
            starts = np.flatnonzero(marked)
            columns[name] = np.zeros(len(batch), np.uint32)
            columns[name][starts] = self._judge_spans(batch, starts, starts + length)[0]
        return columns

    def _matches(self, batch: Batch) -> NDArray[np.uint32]:
        """The kind of the longest known name of several words that covers each token, and the place in it."""
        keys, stem_keys = batch.column("key"), batch.column("stem_key")
        matches = np.zeros(len(batch), np.uint32)
        starts = np.flatnonzero(batch.is_capital | (~batch.is_cased & (batch.cases > SYMBOLS)))
        opening = keys[starts]
        for length in range(2, LONGEST_NAME + 1):
            goes_on = ~batch.is_last[starts + length - 2]
            starts, opening = starts[goes_on], opening[goes_on]
            lasts = starts + length - 1
            whole = combine(opening, keys[lasts])
            codes = look_up(self.names, whole)
            inflected = np.flatnonzero((codes == 0) & (stem_keys[lasts] > 0))
            codes[inflected] = look_up(self.names, combine(opening[inflected], stem_keys[lasts[inflected]]))
            found, opening = np.flatnonzero(codes), whole
            for at in reversed(range(length)):
                place = 0 if at == 0 else 2 if at == length - 1 else 1
                matches[starts[found] + at] = codes[found] << 3 | (length > 2) << 2 | place
        return matches

    def _runs(self, batch: Batch, words: Columns) -> dict[str, NDArray[np.uint32]]:
        """Verdicts on runs of capitalised words, on runs joined by words such as "de", and their echoes."""
        columns = {name: np.zeros(len(batch), np.uint32) for name in ("run", "run_fine", "long_run", "echo")}
        is_capital = batch.is_capital
        starts, ends = batch.runs(is_capital)
        verdicts, fine = words["verdict"][starts], words["fine"][starts]
        several = ends - starts > 1
        verdicts[several], fine[several] = self._judge_spans(batch, starts[several], ends[several])
        _spread(columns["run"], starts, ends, verdicts)
        _spread(columns["run_fine"], starts, ends, fine)
        columns["echo"] = _echoes(batch, starts[several], ends[several], verdicts[several])

        is_link = (batch.cases == LOWER) & (batch.column("length") <= _LONGEST_LINK + 1)
        is_link &= ~batch.is_first & ~batch.is_last
        after, before = batch.shifted(is_capital, -1) & is_link, batch.shifted(is_capital, 1) & is_link
        links = (after & before) | (after & batch.shifted(before, 1)) | (before & batch.shifted(after, -1))
        starts, ends = batch.runs(is_capital | links)
        links_before = np.cumsum(links)
        linked = links_before[ends - 1] > links_before[starts]
        starts, ends = starts[linked], ends[linked]
        _spread(columns["long_run"], starts, ends, self._judge_spans(batch, starts, ends)[0])
        return columns


def _band(values: NDArray[np.float32], limits: NDArray[np.float32]) -> NDArray[np.uint32]:
    return np.asarray((values >= limits[:, None]).sum(axis=0, dtype=np.uint32))


def _spread(
    column: NDArray[np.uint32], starts: NDArray[np.intp], ends: NDArray[np.intp], codes: NDArray[np.uint32]
) -> None:
    """Give each token of a span its code, and whether it is the first, the last or both."""
    column[ranges(starts, ends - starts)] = np.repeat(codes << 2, ends - starts)
    column[starts] |= 1
    column[ends - 1] |= 2


def _echoes(
    batch: Batch, starts: NDArray[np.intp], ends: NDArray[np.intp], verdicts: NDArray[np.uint32]
) -> NDArray[np.uint32]:
    """How a capitalised word stands elsewhere in its document: in lower case, or in a longer name."""
    keys = batch.documents.astype(np.uint64) << 32 | batch.column("key")
    in_run = np.zeros(len(batch), np.uint32)
    _spread(in_run, starts, ends, verdicts)
    asking = np.flatnonzero((batch.cases >= CAPITALISED) & ((in_run == 0) | batch.is_first | ~batch.is_cased))
    is_lower = (batch.cases == LOWER) & batch.is_cased
    echoes = np.zeros(len(batch), np.uint32)
    for telling, codes in (
        (is_lower, is_lower.astype(np.uint32)),
        ((in_run > 0) & ~batch.is_first, in_run << 1),
    ):
        known, firsts = np.unique(keys[telling], return_index=True)
        if len(known):
            at = np.searchsorted(known, keys[asking]).clip(max=len(known) - 1)
            echoes[asking] |= (known[at] == keys[asking]) * codes[telling][firsts[at]]
    return echoes
