"""Trains the network that weighs the links between two names, on searches and pairs."""

import random
from itertools import pairwise

import numpy as np
import polars as pl
import torch
from matcher_variants import Variants
from matcher_words import CLASSES

from onoma.formats.model_file import Contents
from onoma.matching.index import Index
from onoma.matching.links import link_features
from onoma.matching.model import FEATURES, LAYERS, MatchModel
from onoma.matching.words import Names, personhood, read_words

WIDTHS = [FEATURES, 80, 32, 32, 1]
EPOCHS, SEARCHES_IN_A_STEP = 9, 256
CANDIDATES = 8
# These have no translations, or repeat the others' people under entities of their own.
UNLINKED = [
    "omw",
    "multiconer1",
    "multiconer2",
    "fewnerd",
    "turkish-wiki",
    "nerkor-onpp",
    "wikifane",
    "newsfane",
]
INDIAN = ["hi", "bn", "ta", "te", "ml", "mr", "pa", "gu", "kn", "ur", "ne"]
# The size of the list, the queries, and how many such lists there are.
LISTS = [(30_000, 9000, 5), (8000, 4000, 8), (500, 400, 50), (30, 30, 300), (4, 6, 400)]
PAIRS = 180_000
INDIAN_TITLES = sorted(word for word in CLASSES["title"] if word >= "\u0900")


def layers(network):
    return {
        f"{layer}_{part}": np.ascontiguousarray(array.detach().numpy().T)
        for layer, own in zip(LAYERS, network, strict=True)
        for part, array in (("weights", own.weight), ("biases", own.bias))
    }


def new_network():
    torch.manual_seed(0)
    return torch.nn.ModuleList(map(torch.nn.Linear, WIDTHS, WIDTHS[1:]))


def entities_of(names):
    """List the people and bodies, each with a main name in Latin letters, and others with their languages."""
    names = names.filter(
        pl.col("type").str.contains("PER|ORG"), ~pl.col("source").is_in(UNLINKED)
    ).with_columns(pl.col("lang").fill_null(""))
    is_main = pl.col("text").str.contains(r"^[a-z0-9& ]+$") & (
        pl.col("text").str.contains(" ") | (pl.col("type") != "PER")
    )
    names = names.with_columns(
        is_main=is_main, english=pl.col("lang") == "en", uses=pl.len().over("entity", "text")
    )
    names = names.sort("entity", "is_main", "english", "uses", "name", descending=True).unique(
        ["entity", "text"], keep="first", maintain_order=True
    )
    names = names.with_columns(
        rank=pl.len().over("entity").cast(pl.Int64) * 2**40 + pl.col("entity").rank("dense").cast(pl.Int64)
    )
    is_copy = pl.col("rank") < pl.col("rank").max().over("text")
    names = names.with_columns(is_copy=is_copy).filter(~pl.col("is_copy").any().over("entity"))
    grouped = names.group_by("entity", maintain_order=True).agg(
        "name", "lang", person=pl.col("type").first() == "PER", ok=pl.col("is_main").first()
    )
    return [
        (own[0], person, list(zip(own[1:], langs[1:], strict=True)))
        for _, own, langs, person, _ in grouped.filter("ok").rows()
    ]


class Tasks:
    """Cuts searches from entities. A case is a listed name, a query, and whether they are one party's."""

    def __init__(self, model, entities, nicknames, seed):
        self.model, self.random = model, random.Random(seed)
        texts = list(
            {name: None for main, _, others in entities for name in (main, *(own for own, _ in others))}
        )
        person = personhood(texts)
        self.read = dict(
            zip(texts, zip(read_words(model, texts, person), person.tolist(), strict=True), strict=True)
        )
        self.entities = [own for own in entities if self.read[own[0]][0]]
        people, bodies = (
            [self.read[main][0] for main, person, _ in self.entities if person == own]
            for own in (True, False)
        )
        self.variants = Variants(self.random, people, bodies, nicknames, model.numbers)
        self.real = {kind: [] for kind in ("indian", "foreign", "latin", "foreign body", "latin body")}
        for main, person, others in self.entities:
            found = {}
            for name, lang in others:
                if words := self.read[name][0]:
                    script = (
                        "latin"
                        if words[0].isascii()
                        else "indian"
                        if lang in INDIAN and person
                        else "foreign"
                    )
                    found.setdefault(script + " body" * (not person), []).append(name)
            for kind, own in found.items():
                self.real[kind].append((main, person, own))

    def case(self, same_share):
        pick, variants = self.random.choice, self.variants
        kind = variants.choose(
            **{
                "indian": 1.2,
                "foreign": 2.5,
                "latin": 1.2,
                "foreign body": 0.4,
                "latin body": 1.5,
                "made up": 4,
            }
        )
        main, is_person, others = pick(self.entities if kind == "made up" else self.real[kind])
        (listed, person), is_same = self.read[main], self.random.random() < same_share
        if kind != "made up":
            query = self.read[pick(others)]
            if not is_same:
                changed, listed = variants.other(listed, is_person, kind != "latin")
                is_same = changed != self.read[main][0] or listed == changed  # such a change needs both sides
                listed = self.read[main][0] if is_same else listed
            elif len(others) > 1 and self.random.random() < 0.15:
                listed, person = self.read[pick(others)]
            if self.random.random() < 0.15:
                listed = variants.same(listed, is_person)
            if kind == "indian" and self.random.random() < 0.08:
                query = [pick(INDIAN_TITLES), *query[0]], query[1]
            sides = [(listed, person), query]
        else:
            listed = query = variants.dressed(listed, is_person)
            if not is_same:
                listed, query = variants.other(listed, is_person)
                is_same = sorted(listed) == sorted(query)
            for _ in range(pick([1, 1, 2]) if is_same else pick([0, 0, 1])):
                query = variants.same(query, is_person)
            if self.random.random() < 0.1:
                listed = variants.same(listed, is_person)
            sides = [(listed, person), (query, person if self.random.random() < 0.7 else float(is_person))]
        return main, *(sides[::-1] if self.random.random() < 0.25 else sides), is_same

    def names(self, read):
        return Names(
            self.model, [words for words, _ in read], np.array([person for _, person in read], np.float32)
        )

    def search(self, size, count):
        cases = list({own[0]: own for own in (self.case(0.8) for _ in range(count))}.values())
        listed = [at for at in range(len(cases)) if self.random.random() < 0.82][:size]
        right = np.full(len(cases), -1)
        right[listed] = [number if cases[at][3] else -1 for number, at in enumerate(listed)]
        taken = {own[0] for own in cases}
        others = [
            self.read[main]
            for main, _, _ in self.random.sample(self.entities, size - len(listed))
            if main not in taken
        ]
        queries, entries = (
            self.names([own[2] for own in cases]),
            self.names([cases[at][1] for at in listed] + others),
        )
        pairs = Index(entries).candidates(queries, CANDIDATES)
        return (
            *link_features(queries, entries, pairs, entries.uses()),
            pairs[:, 0],
            right[pairs[:, 0]] == pairs[:, 1],
        )

    def pairs(self, count):
        cases = [self.case(0.5) for _ in range(count)]
        for at in range(
            0, count, 5
        ):  # names that have nothing to do with each other, as translations often seem to
            cases[at] = (None, cases[at - 1][1], cases[at][2], False)
        queries, entries = (self.names([own[side] for own in cases]) for side in (2, 1))
        pairs = np.arange(count, dtype=np.int32).repeat(2).reshape(-1, 2)
        return *link_features(queries, entries, pairs, None), pairs[:, 0], np.array([own[3] for own in cases])


def pieces(features, first_links, queries, is_right):
    """Cut a task into pieces of a few searches. Each is what `loss_of` reads."""
    searches = np.unique(queries, return_inverse=True)[1]
    cuts, bounds = (
        [*np.searchsorted(searches, range(0, searches.max(initial=-1) + 1, 16)), len(searches)],
        np.r_[first_links, len(features)],
    )
    features = features.astype(np.float16)
    for start, end in pairwise(cuts):
        is_first = np.diff(searches[start:end], prepend=-1) > 0
        yield (
            features[bounds[start] : bounds[end]],
            np.diff(bounds[start : end + 1]),
            is_first,
            is_right[start:end],
        )


def loss_of(network, batch):
    features, sizes, is_first, is_right = (
        torch.from_numpy(np.concatenate(own)) for own in zip(*batch, strict=True)
    )
    messages, searches = network[1](network[0](features.float()).relu()).relu(), is_first.cumsum(0) - 1
    summed = torch.zeros(len(sizes), messages.shape[1]).index_add(0, torch.repeat_interleave(sizes), messages)
    logits = network[3](network[2](summed).relu())[:, 0].clamp(max=30)
    totals = torch.ones(int(searches[-1]) + 1).index_add(
        0, searches, logits.exp()
    )  # the one is for "none of these"
    return (totals.log().sum() - logits[is_right].sum()) / len(totals)


def learn_network(tables, names, nicknames):
    network = new_network()
    model = MatchModel(Contents(tables.settings, tables.arrays | layers(network)))
    tasks = Tasks(model, entities_of(names), nicknames, seed=0)
    data = [
        piece
        for size, count, lists in LISTS
        for _ in range(lists)
        for piece in pieces(*tasks.search(size, count))
    ]
    data += pieces(*tasks.pairs(PAIRS))
    step = SEARCHES_IN_A_STEP // 16
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.02)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 0.008, total_steps=EPOCHS * -(-len(data) // step), pct_start=0.1
    )
    for epoch in range(EPOCHS):
        tasks.random.shuffle(data)
        losses = []
        for start in range(0, len(data), step):
            optimiser.zero_grad()
            (loss := loss_of(network, data[start : start + step])).backward()
            optimiser.step()
            schedule.step()
            losses.append(loss.item())
        print(f"epoch {epoch}: loss {np.mean(losses):.4f}", flush=True)
    return layers(network)
