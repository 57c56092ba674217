"""Write the shipped adapter: python recipes/large.py BASE WORK

BASE and WORK are as for large_training.py. Its weights are rounded to bytes, and get the projection that
gives a token the vector which users' taggers read: the directions in which a sample of text varies most.
"""

from random import Random

import numpy as np
import polars as pl
import torch
from large_batches import Text, longest_first, packed, passages_of, read_subwords
from large_layout import LABELS, NAME_TYPES, TEXT_TYPES, base_and_work
from large_network import Network, best_device
from safetensors.numpy import load_file

from onoma.formats.files import file_checksum
from onoma.formats.model_file import SHIPPED, Contents, save_model
from onoma.large.adapter import KIND, SUBWORDS_FILE, WEIGHTS_FILE, in_bytes
from onoma.large.layers import MATRICES

REPOSITORY, REVISION = "FacebookAI/xlm-roberta-large", "c23d21b0620b635a76227c604d44e43a9f0ee389"
SMOOTHING = 0.6
VECTOR_WIDTH = 256  # the labels' scores included
SAMPLED_BLOCKS = 300
TYPE_BALANCE = 0.55  # 0 keeps the training names' shares of the types, and 1 makes them equal


def layer_arrays(weights):
    """Round the low-rank changes to bytes, and turn how large each channel gets into its `smooth`."""
    arrays = {
        name.removeprefix("layers."): values for name, values in weights.items() if name.startswith("layers.")
    }
    for key in [
        key.removesuffix("_a") for key in arrays if key.endswith(tuple(f"{name}_a" for name in MATRICES))
    ]:
        reach = arrays.pop(f"{key}_reach").clip(0.05)
        arrays[f"{key}_smooth"] = (np.median(reach) / reach).clip(max=2) ** SMOOTHING
        arrays[f"{key}_b"], arrays[f"{key}_b_scales"] = in_bytes(arrays[f"{key}_b"].astype(np.float32))
        reads, arrays[f"{key}_a_scales"] = in_bytes(arrays[f"{key}_a"].astype(np.float32).T)
        arrays[f"{key}_a"] = reads.T
    return arrays


@torch.no_grad()
def sampled_states(network, base, work):
    """Give the last states of some tokens, and each one's chance of being in a name."""
    text, subwords, found = Text(work / "gold.parquet"), read_subwords(base), []
    blocks = Random(0).choices(range(len(text)), text.of_blocks("times"), k=SAMPLED_BLOCKS)
    passages = longest_first(
        passage for block in blocks for passage in passages_of(*text.block(block, subwords))
    )
    rows = {
        name: torch.tensor(values, device=network.words.device) for name, values in packed(passages).items()
    }
    for chosen in torch.arange(len(rows["ids"])).split(8):
        labels, _, states = network({name: values[chosen] for name, values in rows.items()})
        is_first = rows["tokens"][chosen].ravel() >= 0
        found.append((states[-1][is_first], 1 - labels[-1, is_first, 0].exp()))
    return (torch.cat(parts).cpu() for parts in zip(*found, strict=True))


def projection_arrays(states, in_name, width):
    """Find the main directions, with names counting as much as all other words, and give each unit spread."""
    shares = (in_name / in_name.sum() + (1 - in_name) / (1 - in_name).sum())[:, None] / 2
    mean = (states * shares).sum(0)
    spread = ((states - mean) ** 2 * shares).sum(0).sqrt()
    scaled = (states - mean) / spread * shares.sqrt()
    variances, directions = (part[..., -width:].flip(-1) for part in torch.linalg.eigh(scaled.T @ scaled))
    matrix = directions / variances.sqrt() / spread[:, None]
    return {"projection": matrix.numpy(), "projection_bias": (-mean @ matrix).numpy()}


def balancing_biases(work):
    """Favour the types that are rare among the training names, since users' lists are often of those."""
    names = pl.read_parquet(work / "names.parquet")
    is_allowed = (names["allowed"].to_numpy()[:, None] >> np.arange(len(NAME_TYPES))) & 1
    counts = names["times"].to_numpy() @ (is_allowed / is_allowed.sum(axis=1, keepdims=True))
    return np.concatenate([np.zeros(LABELS), -TYPE_BALANCE * np.log1p(counts)], dtype=np.float32)


def adapter_contents(base, work, vector_width=VECTOR_WIDTH):
    weights = load_file(work / "adapter.safetensors")
    network = Network.load(base, work / "adapter.safetensors", best_device())
    exits = network.exits
    checksums = {name: file_checksum(base / name) for name in (WEIGHTS_FILE, SUBWORDS_FILE)}
    settings = {
        "base": {"repository": REPOSITORY, "revision": REVISION, "checksums": checksums},
        **{"attention_heads": network.heads, "exits": exits, "types": TEXT_TYPES, "classes": NAME_TYPES},
    }
    arrays = {
        "marks": weights["marks"],
        "heads": np.stack([weights[f"exit_heads.{at}.weight"].T for at in range(len(exits))]),
        "head_biases": np.stack([weights[f"exit_heads.{at}.bias"] for at in range(len(exits))]),
        **projection_arrays(*sampled_states(network, base, work), vector_width - LABELS),
    }
    arrays["head_biases"] += balancing_biases(work)
    contents = Contents(settings, arrays)
    contents.add("layers", Contents({}, layer_arrays(weights)))
    return contents


if __name__ == "__main__":
    save_model(SHIPPED / "large.model", KIND, adapter_contents(**vars(base_and_work(__doc__).parse_args())))
