"""Turns the tables of large_data.py into rows of subwords, in which several passages lie side by side."""

from itertools import pairwise
from random import Random
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc
import pyarrow.parquet as pq

from onoma.large.subwords import LONGEST_PASSAGE, Mark, Subwords, make_passages

BLOCK_TOKENS = 60
# For each row of a step: blocks of labelled and of raw text, and the names that may fill what is left.
GOLD_BLOCKS, RAW_BLOCKS, NAMES = 0.32, 0.42, 8
TEACHER_ROWS = 0.375
_TEXT_CASES = [str] * 36 + [str.lower, str.lower, str.upper, lambda word: word[:1].upper() + word[1:]]
SENTENCE_BREAK = 2  # the subword that XLM-R has between sentences
_NAME_CASES = [str] * 16 + [str.lower, str.upper, str.upper, str.title]
_WINDOW_TOKENS = (4, 15)


class Passage(NamedTuple):
    ids: list[int]
    """The mark, and then subwords."""
    firsts: list[int]
    """Where each of its tokens starts."""
    token: int
    """The number of its first token, or of its name."""
    style: int = 0


def read_subwords(base):
    return Subwords((base / "sentencepiece.bpe.model").read_bytes())


def passages_of(sentences, token, style=0, *, joined=False, random=None):
    """Make passages of sentences of cut tokens: each alone, `joined`, or in `random` windows."""
    passages = []
    for cuts in sentences:
        edges = [0]
        while edges[-1] < len(cuts):
            edges.append(
                min(edges[-1] + (random.randint(*_WINDOW_TOKENS) if random else len(cuts)), len(cuts))
            )
        for first, last in pairwise(edges):
            for (mark, *ids), firsts in make_passages(cuts[first:last], first > 0, last < len(cuts)):
                has_room = passages and len(passages[-1].ids) + len(ids) < LONGEST_PASSAGE
                if joined and has_room and mark == passages[-1].ids[0] == Mark.WHOLE:
                    passages[-1].ids.append(SENTENCE_BREAK)
                else:
                    passages.append(Passage([mark], [], token, style))
                passages[-1].firsts.extend(len(passages[-1].ids) - 1 + at for at in firsts)
                passages[-1].ids.extend(ids)
                token += len(firsts)
    return passages


def packed(passages, count=None):
    """Lay passages into so many rows, leaving out those that find no room; or into as many as they need.

    `tokens` has a token's or a name's number at the place that answers for it, and -1 elsewhere.
    """
    rows = np.zeros((5, count or len(passages), LONGEST_PASSAGE), np.int64)
    ids, positions, styles, owners, tokens = rows
    rows[3:], used = -1, np.zeros(len(ids), int)
    for number, passage in enumerate(passages):
        row = (used + len(passage.ids) <= LONGEST_PASSAGE).argmax()
        start, end = used[row], used[row] + len(passage.ids)
        if end <= LONGEST_PASSAGE:
            place, used[row] = (row, slice(start, end)), end
            ids[place], positions[place] = passage.ids, range(end - start)
            styles[place], owners[place] = passage.style, number
            tokens[row, np.add(passage.firsts, start)] = range(
                passage.token, passage.token + len(passage.firsts)
            )
    names = ("ids", "positions", "styles", "owners", "tokens")
    return dict(zip(names, rows[:, : count or np.count_nonzero(used)], strict=True))


def longest_first(passages):
    return sorted(passages, key=lambda passage: -len(passage.ids))


class Text:
    """A table of sentences, in blocks of a few neighbours from one source."""

    def __init__(self, path):
        self.table = pq.read_table(path).combine_chunks()
        self.lengths = pc.count_substring(self.table["text"], "\t").to_numpy() + 1
        self.starts = np.append(0, np.cumsum(self.lengths))
        sources = pc.dictionary_encode(self.table["source"]).combine_chunks().indices.to_numpy()
        is_new = (np.diff(sources) != 0) | (np.diff(self.starts[:-1] // BLOCK_TOKENS) != 0)
        self.edges = np.flatnonzero(np.concatenate([[True], is_new, [True]]))

    def __len__(self):
        return len(self.edges) - 1

    def of_blocks(self, column):
        return self.table[column].to_numpy()[self.edges[:-1]]

    def of_tokens(self, column):
        return pc.list_flatten(self.table[column]).to_numpy()

    def block(self, number, subwords, recase=str):
        """Give a block's sentences as cut tokens, and the number of its first token."""
        first, end = self.edges[number : number + 2]
        texts = self.table["text"][first:end].to_pylist()
        cuts = [[subwords.of_token(recase(token)) for token in text.split("\t")] for text in texts]
        return cuts, int(self.starts[first])


def drawing_order(times, count, seed):
    """Order so many draws of items, each about as often as `times` says, and evenly spread."""
    random = np.random.default_rng(seed)
    times = times * count / times.sum()
    items = np.repeat(np.arange(len(times)), np.ceil(times).astype(int) + 1)
    rounds = np.arange(len(items)) - np.searchsorted(items, items)
    return items[np.argsort((rounds + random.random(len(items))) / times[items])[:count]]


class Steps:
    """Each step's batch depends on its number alone, so that a run can carry on after a stop."""

    def __init__(self, work, base, count, rows):
        self.count, self.rows, self.subwords = count, rows, read_subwords(base)
        self.gold, self.raw = Text(work / "gold.parquet"), Text(work / "raw.parquet")
        self.names = pq.read_table(work / "names.parquet").combine_chunks()
        self.styles = self.gold.of_blocks("style")
        self.allowed, self.published = map(self.gold.of_tokens, ("allowed", "published"))
        self.allowed_types = self.names["allowed"].to_numpy()
        # A language with little text is drawn more often.
        _, languages, sizes = np.unique(self.raw.of_blocks("lang"), return_inverse=True, return_counts=True)
        times = self.gold.of_blocks("times"), sizes[languages] ** -0.4, self.names["times"].to_numpy()
        self.orders = [
            drawing_order(weights, count * max(round(rows * share), 1), seed).reshape(count, -1)
            for seed, (weights, share) in enumerate(zip(times, (GOLD_BLOCKS, RAW_BLOCKS, NAMES), strict=True))
        ]

    def __len__(self):
        return self.count

    def published_sources(self):
        """Number the corpus of each published tag."""
        sources = pc.dictionary_encode(self.gold.table["source"]).combine_chunks().indices.to_numpy()
        owners = np.full(self.published.max() + 1, -1)
        owners[self.published] = np.repeat(sources, self.gold.lengths)
        return owners

    def __getitem__(self, step):
        """Give the rows to learn from, their raw text with all its context for the teacher, and targets."""
        random, (gold, raw, names) = Random(step), (order[step].tolist() for order in self.orders)
        first_raw, first_name = len(self.allowed), len(self.allowed) + self.raw.starts[-1]
        text, whole = [], []
        for block in gold:
            cuts, token = self.gold.block(block, self.subwords, random.choice(_TEXT_CASES))
            text += self._varied(cuts, token, self.styles[block], random, (0.25, 0.7))
        for block in raw:
            cuts, token = self.raw.block(block, self.subwords)
            whole += passages_of(cuts, first_raw + token, joined=True)
        teacher = packed(longest_first(whole), max(round(self.rows * TEACHER_ROWS), 1))
        for block in raw:
            cuts, token = self.raw.block(block, self.subwords, random.choice(_TEXT_CASES))
            if first_raw + token in teacher["tokens"]:
                text += self._varied(cuts, first_raw + token, 0, random, (0, 0.45))
        bare = [
            Passage(
                [Mark.NAME, *self.subwords.of_name(random.choice(_NAME_CASES)(name))],
                [0],
                first_name + number,
            )
            for number, name in zip(names, self.names["name"].take(names).to_pylist(), strict=True)
        ]
        rows = packed(longest_first(text) + bare, self.rows)
        tokens, taught = rows.pop("tokens").ravel(), teacher.pop("tokens").ravel()
        is_gold, is_name = (tokens >= 0) & (tokens < first_raw), tokens >= first_name
        order = taught.argsort()
        places = order[np.searchsorted(taught, tokens, sorter=order).clip(max=len(order) - 1)]
        targets = {
            "allowed": self.allowed[tokens * is_gold] * is_gold,
            "published": self.published[tokens * is_gold] * is_gold,
            "allowed_types": self.allowed_types[(tokens - first_name) * is_name] * is_name,
            "teacher_places": np.where((tokens >= 0) & (taught[places] == tokens), places, -1),
        }
        return rows, teacher, {name: values.astype(np.int64) for name, values in targets.items()}

    @staticmethod
    def _varied(cuts, token, style, random, limits):
        """By chance: with the neighbouring sentences, each sentence alone, or in windows."""
        draw = random.random()
        return passages_of(
            cuts, token, style, joined=draw < limits[0], random=random if draw >= limits[1] else None
        )
