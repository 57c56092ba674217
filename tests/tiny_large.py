"""A tiny random stand-in for the large model, whose base is in tests/saved, and a plain reference for it."""

import hashlib
import math
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from onoma.formats.model_file import Contents
from onoma.labels import TYPES
from onoma.large.adapter import SUBWORDS_FILE, WEIGHTS_FILE, Adapter
from onoma.large.layers import MATRICES, NORMS, base_layer
from onoma.large.subwords import Mark
from onoma.tagging.crf.scheme import Scheme

BASE = Path(__file__).with_name("saved") / "large-base"
REPOSITORY, REVISION = "onoma/tiny", "0123456789" * 4
SCHEME, CLASSES = Scheme(["EVT", "LOC", "ORG", "PER", "PRO"]), sorted(TYPES)
WIDTH, HEADS, EXITS, RANK, VECTOR_WIDTH = 64, 2, [1, 2], 4, 64


def tiny_adapter(seed=0, *, insists_on=None):
    """With `insists_on`, a type of text and a type of bare name, it gives those to everything."""
    random, base = np.random.default_rng(seed), load_file(BASE / WEIGHTS_FILE)

    def floats(*shape, spread=0.1):
        return random.normal(0, spread, shape).astype(np.float32)

    def in_bytes(*shape):
        return random.integers(-127, 128, shape, np.int8)

    layers = {}
    for number in range(EXITS[-1]):
        layer = base_layer(base.get, number)
        for name in MATRICES:
            outputs, inputs = layer.pop(name).shape
            layer |= {f"{name}_a": in_bytes(RANK, inputs), f"{name}_b": in_bytes(outputs, RANK)}
            layer |= {
                f"{name}_a_scales": floats(inputs, spread=2e-3),
                f"{name}_b_scales": floats(outputs, spread=2e-3),
            }
            layer[f"{name}_smooth"] = np.exp(floats(inputs, spread=0.3))
        layers |= {f"{number}.{name}": values for name, values in layer.items()}
    outputs, projected = SCHEME.size + len(CLASSES), VECTOR_WIDTH - SCHEME.size
    biases = floats(len(EXITS), outputs)
    if insists_on:
        biases[:, [1 + SCHEME.types.index(insists_on[0]), SCHEME.size + CLASSES.index(insists_on[1])]] = 30
    files = {
        name: hashlib.sha256((BASE / name).read_bytes()).hexdigest() for name in (WEIGHTS_FILE, SUBWORDS_FILE)
    }
    contents = Contents(
        {"base": {"repository": REPOSITORY, "revision": REVISION, "checksums": files}}
        | {"attention_heads": HEADS, "exits": EXITS, "types": SCHEME.types, "classes": CLASSES},
        {
            "marks": floats(len(Mark), WIDTH),
            "heads": floats(len(EXITS), WIDTH, outputs),
            "head_biases": biases,
        }
        | {"projection": floats(WIDTH, projected), "projection_bias": floats(projected)},
    )
    contents.add("layers", Contents({}, layers))
    return Adapter(contents)


def plain_states(adapter, ids):
    """The states of one passage after each layer, in floats and with nothing merged."""
    base, arrays = load_file(BASE / WEIGHTS_FILE), adapter.contents.arrays

    def normed(states, scale, shift):
        centred = states - states.mean(axis=1, keepdims=True)
        return centred / np.sqrt(centred.var(axis=1, keepdims=True) + 1e-5) * scale + shift

    def product(inputs, number, name):
        own = {
            part: arrays[f"layers.{number}.{name}_{part}"]
            for part in ("a", "a_scales", "b", "b_scales", "bias")
        }
        change = (inputs * own["a_scales"]) @ own["a"].T @ own["b"].T * own["b_scales"]
        return inputs @ base_layer(base.get, number)[name].T + change + own["bias"]

    def added(states, change, number, norm):
        return normed(
            states + change, *(arrays[f"layers.{number}.{norm}_{part}"] for part in ("scale", "shift"))
        )

    embeddings = {key.split(".", 2)[2]: values for key, values in base.items() if ".embeddings." in key}
    states = np.vstack([adapter.marks[ids[0]], embeddings["word_embeddings.weight"][list(ids[1:])]])
    states += (
        embeddings["position_embeddings.weight"][2 : 2 + len(ids)]
        + embeddings["token_type_embeddings.weight"]
    )
    states = normed(states, embeddings["LayerNorm.weight"], embeddings["LayerNorm.bias"])
    for number in range(adapter.exits[-1]):
        queries, keys, values = (
            product(states, number, "qkv").reshape(len(ids), 3, HEADS, -1).transpose(1, 2, 0, 3)
        )
        weights = np.exp(queries @ keys.transpose(0, 2, 1) / math.sqrt(WIDTH / HEADS))
        attended = np.hstack(weights / weights.sum(axis=2, keepdims=True) @ values)
        states = added(states, product(attended, number, "out"), number, NORMS[0])
        wide = product(states, number, "up")
        wide *= (1 + np.vectorize(math.erf)(wide / math.sqrt(2))) / 2
        states = added(states, product(wide, number, "down"), number, NORMS[1])
        yield states
