"""Learns from translations and aliases what letters write, and which words stand for each other."""

import numpy as np
import polars as pl
from matcher_words import CLASSES, PHRASES, SYNONYMS, words

from onoma.formats.model_file import Contents
from onoma.matching.model import contexts, packed, trigrams
from onoma.matching.words import split_words
from onoma.text.folding import fold

ROUNDS = 5
TABLE = 1 << 24  # the hashed table of letters and their chunks
LONGEST_CHUNK, LONGEST_HAN_CHUNK = 4, 7
MOST_CHUNKS, LEAST_CHANCE = 14, 0.003
SMOOTHING = 4
LETTER_ODDS = 12  # against a letter by chance
ADDS_ENDINGS = ["lv", "lt", "la", "eo"]
IS_LATIN = r"^[a-z ]+$"


def with_words(names):
    distinct = names["name"].unique()
    split = [" ".join(split_words(name)) for name in fold(distinct.to_list())]
    return names.join(
        pl.DataFrame({"name": distinct, "text": split}), on="name", maintain_order="left"
    ).filter(pl.col("text") != "")


def name_pairs(names):
    """Pair each name with the English names of its entity, or else with one in Latin letters."""
    names = names.filter(~pl.col("lang").is_in(ADDS_ENDINGS).fill_null(False), pl.len().over("entity") > 1)
    latin = names.filter(pl.col("text").str.contains(r"^[a-z0-9& ]+$")).with_columns(
        english=pl.col("lang") == "en"
    )
    latin = latin.sort("english", "text", descending=True, nulls_last=True)
    first = pl.int_range(pl.len()).over("entity")
    targets = (
        latin.filter((first == 0) | (pl.col("english") & (first < 3)))
        .select("entity", target="text")
        .unique()
    )
    pairs = names.select("entity", "type", source="text").unique().join(targets, on="entity")
    return pairs.filter(pl.col("source") != pl.col("target")).with_columns(
        pl.col("source", "target").str.split(" ")
    )


def word_pairs(pairs, listed):
    """List words that may spell each other: those at the same place in the names of a person or a town."""
    is_indian = (
        pl.col("source").list.first().str.contains("[\u0900-\u0d7f]")
    )  # these are few, and borrow much
    pairs = pairs.filter(pl.col("type").is_in(["PER", "LOC-GP"]) | is_indian)
    sizes = pl.col("source").list.len(), pl.col("target").list.len()
    placed = pairs.filter(sizes[0] == sizes[1]).explode("source", "target").select("source", "target")
    unspaced = pairs.filter(sizes[0] == 1, sizes[1] == 2, pl.col("type") == "PER").with_columns(
        pl.col("source").list.first()
    )
    unspaced = unspaced.filter(pl.col("source").str.contains(r"^[\p{Han}\p{Hangul}]+$"))
    orders = pl.col("target"), pl.col("target").list.reverse()
    found = pl.concat([placed, listed, *(unspaced.select("source", own.list.join("")) for own in orders)])
    found = found.filter(
        pl.col("target").str.contains(r"^[a-z]{2,18}$"), pl.col("source").str.contains(r"^[^0-9&]{1,18}$")
    )
    found = found.filter(pl.col("source") != pl.col("target")).group_by("source", "target").len()
    latin = found.filter(pl.col("source").str.contains(IS_LATIN))
    # Two spellings of one foreign word, such as Yusuf and Youssef, are spellings of each other.
    foreign = found.filter(~pl.col("source").str.contains(IS_LATIN))
    usual = foreign.sort("len", "target", descending=True).group_by("source", maintain_order=True).head(5)
    siblings = usual.join(usual, on="source").select(
        source="target", target="target_right", len=pl.min_horizontal("len", "len_right")
    )
    latin = pl.concat([latin, latin.select(source="target", target="source", len="len"), siblings])
    latin = (
        latin.filter(pl.col("source") != pl.col("target"))
        .group_by("source", "target")
        .agg(pl.col("len").sum())
    )
    return pl.concat([foreign, latin]).sort("source", "target")


def chunk_of(text):
    return int.from_bytes(text.encode()[:7], "little") | min(len(text), 7) << 56


def slots(letters, chunks):
    mixed = (chunks + letters.astype(np.uint64) * np.uint64(0x2545F4914F6CDD1D)) * np.uint64(
        0x9E3779B97F4A7C15
    )
    mixed = (mixed ^ mixed >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)
    return (mixed >> np.uint64(40)).astype(np.int32)


def plain_spellings():
    """Give each letter with its chunk in the folding tables, which is where learning starts."""
    letters = [chr(code) for code in range(0x61, 0xA000) if split_words(chr(code)) == [chr(code)]]
    chunks = [chunk_of(own if own.isascii() else "") for own in fold(letters, romanised=True)]
    return np.array(list(map(ord, letters)), np.uint32), np.array(chunks, np.uint64)


class Lattice:
    """Holds the pairs of one shape, along the last axis, with the slot of each letter's every chunk."""

    def __init__(self, pairs, longest):
        self.sources, count = pairs["source"].to_list(), len(pairs)
        self.weights = np.sqrt(pairs["len"].to_numpy())
        self.letters = packed(self.sources, "utf-32-le", np.uint32)[1][:-8].reshape(count, -1).T
        targets = (
            packed(pairs["target"].to_list(), "ascii", np.uint8)[1][:-8]
            .reshape(count, -1)
            .T.astype(np.uint64)
        )
        self.length, self.chunks = len(targets), [np.zeros((len(targets) + 1, count), np.uint64)]
        for size in range(1, min(longest, self.length) + 1):
            self.chunks.append(self.chunks[-1][:-1] + (targets[size - 1 :] << 8 * (size - 1)) + (1 << 56))
        self.slots = [slots(self.letters[:, None], own[None]) for own in self.chunks]
        self.letter_slots = self.letters.astype(np.int32)

    def odds(self, table, totals):
        scale = 1 / totals[self.letter_slots][:, None]
        return [
            (table[own] * LETTER_ODDS**size + 0.002 * 0.5**size) * scale
            for size, own in enumerate(self.slots)
        ]

    def forward(self, odds, combine=np.add):
        reached = np.zeros((len(self.letters) + 1, self.length + 1, len(self.weights)))
        reached[0, 0] = 1
        for at in range(len(self.letters)):
            for size, own in enumerate(odds):
                into = reached[at + 1, size:]
                combine(into, reached[at, : self.length + 1 - size] * own[at], out=into)
        return reached

    def count(self, odds, table, totals):
        """Add the expected uses of each chunk, as far as a pair is a spelling and not a translation."""
        reached = self.forward(odds)
        rest = np.zeros_like(reached[0])
        rest[-1] = self.weights / (reached[-1, -1] + 3)
        np.add.at(
            totals,
            self.letter_slots.ravel(),
            np.tile(rest[-1] * reached[-1, -1], len(self.letters)).astype(np.float32),
        )
        for at in reversed(range(len(self.letters))):
            earlier = np.zeros_like(rest)
            for size, own in enumerate(odds):
                onward = own[at] * rest[size:]
                earlier[: len(onward)] += onward
                uses = onward * reached[at, : len(onward)]
                np.add.at(table, self.slots[size][at][uses > 1e-3], uses[uses > 1e-3].astype(np.float32))
            rest = earlier

    def best(self, odds):
        """Give the words that do spell their partners, and for each letter its chunk and its weight."""
        reached, pairs = self.forward(odds, np.maximum), np.arange(len(self.weights))
        place, chosen = np.full(len(pairs), self.length), np.zeros(self.letters.shape, np.uint64)
        for at in reversed(range(len(self.letters))):
            starts = [np.maximum(place - size, 0) for size in range(len(odds))]
            ways = [
                (place >= size) * reached[at, own, pairs] * odds[size][at, own, pairs]
                for size, own in enumerate(starts)
            ]
            sizes = np.argmax(ways, 0)
            chosen[at] = np.choose(sizes, [self.chunks[size][own, pairs] for size, own in enumerate(starts)])
            place -= sizes
        kept = reached[-1, -1] > 1
        sources = [word for word, keep in zip(self.sources, kept, strict=True) if keep]
        return sources, chosen.T[kept].ravel(), np.repeat(self.weights[kept], len(self.letters))


def learn_letters(pairs):
    """Align letters with chunks by EM, and then count each letter's chunks in each of its contexts."""
    shapes = pairs.with_columns(
        a=pl.col("source").str.len_chars(),
        b=pl.col("target").str.len_chars(),
        han=pl.col("source").str.contains(r"\p{Han}"),
    ).filter(pl.col("a") <= 2 * pl.col("b") + 2, pl.col("b") <= pl.col("a") * (2 + 4 * pl.col("han")) + 1)
    lattices = [
        Lattice(own, LONGEST_HAN_CHUNK if own["han"][0] else LONGEST_CHUNK)
        for own in shapes.partition_by("a", "b", "han")
    ]
    letters, plain = plain_spellings()

    def start():
        table = np.zeros(TABLE, np.float32)
        table[slots(letters, plain)] = 0.5
        return table, np.ones(0x110000, np.float32)

    learnt = start()
    # At first a consonant may have any vowel after it, as in the Indian scripts and those with no vowels.
    for vowel in b"aeiou":
        learnt[0][slots(letters, plain + (np.uint64(vowel) << (plain >> 56) * 8) + (1 << 56))] += 0.06
    for _ in range(ROUNDS):
        counted = start()
        for lattice in lattices:
            lattice.count(lattice.odds(*learnt), *counted)
        learnt = counted
    sources, chunks, weights = zip(
        *(lattice.best(lattice.odds(*learnt)) for lattice in lattices), strict=True
    )
    levels = contexts(*packed([word for own in sources for word in own], "utf-32-le", np.uint32))
    uses = pl.DataFrame(levels, schema=list("abcde")).with_columns(
        chunk=np.concatenate(chunks), count=np.concatenate(weights)
    )
    alone = contexts(np.arange(len(letters) + 1, dtype=np.int32), letters)[-1]
    return _rows(uses, pl.DataFrame({"context": alone, "chunk": plain, "chance": 1.0}))


def _rows(uses, plain):
    """Smooth each context's counts with the chances in the wider contexts above it."""
    plain = (
        plain.group_by("context", "chunk")
        .len()
        .select("context", "chunk", chance=pl.col("len") / pl.col("len").sum().over("context"))
    )
    found = {"plain": plain}
    uses = uses.with_columns(plain="e")
    for level, parents, least in [
        ("e", ["plain"], 0),
        ("d", ["e"], 0),
        ("c", ["e"], 5),
        ("b", ["c", "d"], 6),
        ("a", ["b"], 12),
    ]:
        own = uses.filter(pl.col("count").sum().over(level) >= least)
        counts = own.group_by(pl.col(level).alias("context"), "chunk").agg(pl.col("count").sum())
        share = (1 if level == "e" else SMOOTHING) / len(parents)
        priors = [
            own.select(context=level, parent=parent)
            .unique()
            .join(found[parent], left_on="parent", right_on="context")
            .select("context", "chunk", count=pl.col("chance") * share)
            for parent in parents
        ]
        summed = pl.concat([counts, *priors]).group_by("context", "chunk").agg(pl.col("count").sum())
        chances = summed.select(
            "context", "chunk", chance=pl.col("count") / pl.col("count").sum().over("context")
        )
        found[level] = chances.filter(pl.col("chance") >= LEAST_CHANCE)
    rows = pl.DataFrame({"context": [0], "chunk": [0], "chance": [0.01]}, schema=plain.schema)
    for level in ("a", "b", "c", "e", "d", "plain"):  # outside India, c is b and e is d
        rows = pl.concat([rows, found[level].join(rows, on="context", how="anti")])
    rows = (
        rows.sort("context", "chance", "chunk", descending=[False, True, False])
        .group_by("context", maintain_order=True)
        .head(MOST_CHUNKS)
    )
    known, starts = np.unique(rows["context"].to_numpy(), return_index=True)
    return {
        "contexts": known,
        "row_starts": np.r_[starts, len(rows)].astype(np.int32),
        "chunks": rows["chunk"].to_numpy(),
        "chances": rows["chance"].to_numpy().astype(np.float32),
    }


def learn_partners(pairs):
    """Find the words that stand for each other in the names of several entities, and how often they do."""
    rest = pairs.select(
        "entity",
        "type",
        source=pl.col("source").list.set_difference("target"),
        target=pl.col("target").list.set_difference("source"),
    ).filter(pl.col("source").list.len().is_between(1, 5), pl.col("target").list.len().is_between(1, 5))
    rest = (
        rest.with_columns(pl.col("entity").rank("dense"))
        .with_row_index("pair")
        .explode("source")
        .explode("target")
    )
    together = (
        rest.group_by("source", "target").agg(both=pl.col("entity").n_unique()).filter(pl.col("both") >= 2)
    )
    for side in ("source", "target"):
        together = together.join(
            rest.group_by(side).agg(pl.col("entity").n_unique().alias(f"{side}s")), on=side
        )
    together = together.with_columns(dice=pl.col("both") / (pl.col("sources") * pl.col("targets")).sqrt())
    # In each pair of names, two words vote for each other only if neither has a better partner there.
    votes = (
        rest.join(together, on=["source", "target"])
        .filter(
            pl.col("dice") == pl.col("dice").max().over("pair", "source"),
            pl.col("dice") == pl.col("dice").max().over("pair", "target"),
        )
        .filter(pl.len().over("pair", "source") == 1, pl.len().over("pair", "target") == 1)
    )
    won = votes.group_by("source", "target").agg(
        won=pl.col("entity").n_unique(), sources=pl.col("sources").first()
    )
    is_latin = pl.col("source").str.contains(IS_LATIN)
    won = won.with_columns(strength=pl.col("won") / (pl.col("sources") + 1.5))
    return won.filter(pl.col("won") >= 2 + is_latin, pl.col("strength") > 0.06).select(
        "source", "target", "strength"
    )


def learn_dropping(pairs):
    """Tell how often each word is the one that a shorter alias leaves out."""
    pairs = pl.concat([pairs, pairs.with_columns(source="target", target="source")])
    pairs = (
        pairs.filter(pl.col("target").list.set_difference("source").list.len() == 0)
        .with_columns(word="source")
        .explode("word")
    )
    uses = pairs.group_by("word", "entity").agg(
        dropped=(~pl.col("target").list.contains(pl.col("word"))).mean()
    )
    return uses.group_by("word").agg(dropped=(pl.col("dropped").sum() - 0.3 * pl.len()) / (pl.len() + 8))


def learn_tables(names, listed_words, nicknames):
    """Give a model that lacks only its network. `names` has the column `text` of `with_words`."""
    pairs = name_pairs(names)
    arrays = learn_letters(word_pairs(pairs, listed_words))
    told = [(a, b, 1.0) for own in SYNONYMS for a in own for b in own if a != b] + [
        (*own, 0.9) for own in nicknames
    ]
    learnt = learn_partners(pairs)
    partners = pl.concat([learnt, pl.DataFrame(told, schema=learnt.schema, orient="row")])
    partners = partners.group_by("source", "target").agg(pl.col("strength").max())

    countries = names.filter(pl.col("source") == "cldr", pl.col("type") == "LOC-GP", pl.col("lang") == "en")[
        "text"
    ]
    places = {own for own in countries if " " not in own} | set(
        words("uk usa us uae america americas europe asia pacific africa deutschland nederland españa")
    )
    classes = {name: sorted(own) for name, own in (CLASSES | {"place": places}).items()}
    counts = (
        names.select("entity", word=pl.col("text").str.split(" "))
        .explode("word")
        .unique()
        .group_by("word")
        .len()
    )
    common = counts.filter(pl.col("len") >= 4)["word"]
    vocabulary = [
        "",
        *sorted(
            {
                *common,
                *partners["source"],
                *partners["target"],
                *(word for own in classes.values() for word in own),
            }
        ),
    ]
    table = pl.DataFrame({"word": vocabulary}).with_row_index("number")
    partners = partners.join(table, left_on="source", right_on="word").join(
        table, left_on="target", right_on="word"
    )
    partners = partners.sort("number", "strength", "target", descending=[False, True, False])
    usual = partners.unique("source", keep="first").filter(
        pl.col("strength") >= 0.45, pl.col("target").str.contains(IS_LATIN)
    )
    usual = usual.filter(~pl.col("source").str.contains(r"^[a-z0-9&]")).select(
        word="source", spelling="target"
    )
    for more in (counts, learn_dropping(pairs), usual):
        table = table.join(more, on="word", how="left", maintain_order="left")

    latin = [word for word in common if word.isascii()]
    seen = np.bincount(trigrams(*packed(latin, "ascii", np.uint8)), minlength=1 << 15).reshape(-1, 32) + 0.1
    arrays |= {
        "words": np.frombuffer("\n".join(vocabulary).encode(), np.uint8),
        "spellings": np.frombuffer("\n".join(table["spelling"].fill_null("")).encode(), np.uint8),
        "counts": table["len"].fill_null(0).to_numpy().astype(np.float32),
        "dropped": table["dropped"].fill_null(0).to_numpy().astype(np.float32),
        "surprise": -np.log(seen / seen.sum(1, keepdims=True)).ravel().astype(np.float32),
        "partner_starts": np.searchsorted(
            partners["number"].to_numpy(), np.arange(len(vocabulary) + 1)
        ).astype(np.int32),
        "partners": partners["number_right"].to_numpy().astype(np.int32),
        "strengths": partners["strength"].to_numpy().astype(np.float32),
    }
    return Contents({"classes": classes, "phrases": PHRASES}, arrays)
