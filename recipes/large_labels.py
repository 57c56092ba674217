"""Label text with the large model: python recipes/large_labels.py BASE WORK

BASE and WORK are as for large_training.py, whose adapter it uses. For gold.parquet and raw.parquet it writes
gold-labels.npz and raw-labels.npz, with two numbers for each token: `labels` has its likeliest label in the
CRF's scheme, and `doubts` one less that label's probability, in twentieths. A file that exists is kept.
"""

import numpy as np
import torch
from large_batches import Text, longest_first, packed, passages_of, read_subwords
from large_layout import DOUBT_STEPS, base_and_work
from large_network import Network, best_device
from torch.utils.data import DataLoader

from onoma.running import core_count

BLOCKS_AT_ONCE = 2000
ROWS = 256


class Parts:
    """Gives a text as packed rows, a part at a time."""

    def __init__(self, text, subwords):
        self.text, self.subwords = text, subwords

    def __len__(self):
        return -(-len(self.text) // BLOCKS_AT_ONCE)

    def __getitem__(self, number):
        blocks = range(len(self.text))[number * BLOCKS_AT_ONCE :][:BLOCKS_AT_ONCE]
        cut = (self.text.block(block, self.subwords) for block in blocks)
        return packed(longest_first(passage for block in cut for passage in passages_of(*block, joined=True)))


@torch.no_grad()
def labelled(network, text, subwords):
    """Give each token's likeliest label, and the doubt of it."""
    device, helpers = network.words.device, max(min(core_count() - 2, 12), 0)
    # The last place takes what the subwords that start no token say.
    labels, doubts = torch.zeros(2, text.starts[-1] + 1, dtype=torch.uint8, device=device)
    for part in DataLoader(Parts(text, subwords), None, num_workers=helpers):
        part = {name: values.to(device) for name, values in part.items()}
        count = len(part["ids"])
        for start in range(0, count, ROWS):
            # Always as many rows, since the layers are compiled for one shape.
            chosen = torch.arange(start, start + min(ROWS, count), device=device) % count
            rows = {name: values[chosen] for name, values in part.items()}
            best, label = network(rows)[0][-1].max(1)
            labels[rows["tokens"].ravel()] = label.byte()
            doubts[rows["tokens"].ravel()] = ((1 - best.exp()) * DOUBT_STEPS).byte()
    return {"labels": labels[:-1].cpu().numpy(), "doubts": doubts[:-1].cpu().numpy()}


def main(base, work):
    torch.set_float32_matmul_precision("high")
    network = Network.load(base, work / "adapter.safetensors", best_device())
    for name in ("raw", "gold"):
        if not (path := work / f"{name}-labels.npz").exists():
            np.savez_compressed(
                path, **labelled(network, Text(work / f"{name}.parquet"), read_subwords(base))
            )


if __name__ == "__main__":
    main(**vars(base_and_work(__doc__).parse_args()))
