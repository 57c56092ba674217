"""Train the large model's adapter: python recipes/large_training.py BASE WORK

BASE is a folder with XLM-R large, and WORK has the tables of large_data.py. The result is
WORK/adapter.safetensors. After a stop, the same command carries on from WORK/checkpoint.pt.

A step learns labelled text, bare names and raw text at once. On raw text the teacher is the running mean of
the model's own weights, which sees each sentence as written and among its neighbours, while the model sees
it alone, in a window or recased. The early exits also learn from the last. The running mean is what is kept.
"""

import copy
import json
import time

import torch
from large_batches import Steps
from large_layout import PULL, base_and_work
from large_network import EXITS, RANK, Network, best_device
from safetensors.torch import save_file
from torch.utils.data import DataLoader

from onoma.running import core_count

RATE = 6e-4
RATE_SHARES = {"_b": 1.2, "_a": 0.6, "head": 1.0, "styles": 1.0, "": 0.3}
WARM_UP, STEADY = 0.03, 0.3  # shares of the steps
EARLY_WEIGHT = 0.25  # of each early exit
PUBLISHED_WEIGHT = 0.2  # keeps in the vectors what onoma's five types leave out, for users' own types
PULL_WEIGHT = 0.01
RAW_FROM = 0.1, 0.3  # the shares of the steps between which raw text comes to count in full
MEAN_OF = 0.03  # about the share of the steps that the running mean spans
TARGETS_IN_A_ROW = 32  # about; it sets the scale at which gradients are clipped
CHECKPOINT_SECONDS = 60


def partial_losses(log_probabilities, bits):
    """Give the loss of each place, summed over the labels that its bits allow. With no bits it is 0."""
    is_allowed = (bits[:, None] >> torch.arange(log_probabilities.shape[-1], device=bits.device)) & 1 > 0
    return -log_probabilities.masked_fill(~is_allowed, -1e4).logsumexp(-1) * (bits > 0)


class Training:
    """Holds all that changes as the adapter learns."""

    def __init__(self, base, steps, exits, rank):
        torch.manual_seed(0)
        self.steps, self.step, self.device = steps, 0, best_device()
        self.sources = torch.tensor(steps.published_sources(), device=self.device)
        self.network = Network(base, self.device, exits, rank, steps.styles.max() + 1, len(self.sources))
        self.network.even_out(self.moved(steps[0][0]))
        frozen = self.network.words, self.network.fixed, self.network.run_layer
        self.teacher = copy.deepcopy(self.network, {id(part): part for part in frozen}).eval()
        groups = {share: [] for share in RATE_SHARES.values()}
        for name, values in self.network.named_parameters():
            kind = next(kind for kind in RATE_SHARES if name.endswith(kind) or kind in name.partition(".")[0])
            groups[RATE_SHARES[kind]].append(values)
        groups = [{"params": values, "share": share} for share, values in groups.items()]
        self.optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=0.01, fused=True)
        self.exit_weights = torch.tensor([EARLY_WEIGHT] * (len(exits) - 1) + [1], device=self.device)

    def moved(self, arrays):
        return {
            name: torch.as_tensor(values).to(self.device, non_blocking=True)
            for name, values in arrays.items()
        }

    def losses(self, rows, teacher_rows, targets):
        """Give the summed losses of gold text, raw text, names and published tags, by exit."""
        labels, types, states = self.network(rows)
        with torch.no_grad():
            taught = self.teacher(teacher_rows)[0][-1].exp()[targets["teacher_places"]]
        allowed, published = targets["allowed"], targets["published"]
        gold = partial_losses(labels, allowed) - PULL_WEIGHT * labels[..., 0] * (allowed & PULL > 0)
        from_last = -(labels[:-1] * labels[-1].detach().exp()).sum(2) * (allowed > 0)
        gold = torch.cat([(gold[:-1] + from_last) / 2, gold[-1:]])
        raw = -(labels * taught).sum(2) * (targets["teacher_places"] >= 0)
        is_foreign = self.sources[published][:, None] != self.sources
        tags = self.network.published_head(states[-1]).masked_fill(is_foreign, -1e4)
        tags = torch.nn.functional.cross_entropy(tags, published, ignore_index=0, reduction="sum")
        names = partial_losses(types, targets["allowed_types"])
        return torch.stack([gold.sum(1), raw.sum(1), names.sum(1), tags * (self.exit_weights == 1)])

    def learn(self, batch):
        done = (self.step + 0.5) / len(self.steps)
        losses = self.losses(*map(self.moved, batch)) / (self.steps.rows * TARGETS_IN_A_ROW)
        gold, raw, names, published = losses @ self.exit_weights
        raw_weight = min(max((done - RAW_FROM[0]) / (RAW_FROM[1] - RAW_FROM[0]), 0), 1)
        (gold + raw_weight * raw + names + PUBLISHED_WEIGHT * published).backward()
        learnt = list(self.network.parameters())
        torch.nn.utils.clip_grad_norm_(learnt, 1.0, foreach=True)
        for group in self.optimiser.param_groups:
            group["lr"] = RATE * group["share"] * min(done / WARM_UP, 1, (1 - done) / (1 - STEADY))
        self.optimiser.step()
        self.optimiser.zero_grad()
        self.step += 1
        with torch.no_grad():
            share = 1 / max(1, min(self.step / 5, MEAN_OF * len(self.steps)))
            torch._foreach_lerp_(list(self.teacher.parameters()), learnt, share)
        return losses.detach()

    def parts(self):
        return {"network": self.network, "teacher": self.teacher, "optimiser": self.optimiser}

    def save(self, path):
        state = {name: part.state_dict() for name, part in self.parts().items()}
        torch.save(state | {"step": self.step, "steps": len(self.steps)}, path.with_suffix(".part"))
        path.with_suffix(".part").replace(path)

    def resume(self, path):
        state = torch.load(path, map_location=self.device, weights_only=True)
        if state["steps"] != len(self.steps):
            raise ValueError(f"{path} is from a run of {state['steps']} steps: give as many, or delete it")
        for name, part in self.parts().items():
            part.load_state_dict(state[name])
        self.step = state["step"]

    def write_adapter(self, path):
        """Write the mean weights, and how large the inputs of each matrix get, which int8 must allow for."""
        weights = self.teacher.weights()
        for number, reaches in enumerate(self.teacher.reaches(self.moved(self.steps[0][0]))):
            weights |= {f"layers.{number}.{name}_reach": reach for name, reach in reaches.items()}
        metadata = {"exits": json.dumps(self.teacher.exits)}
        save_file({name: values.cpu().contiguous() for name, values in weights.items()}, path, metadata)


def train(base, work, steps, rows, exits=EXITS, rank=RANK):
    torch.set_float32_matmul_precision("high")
    training, checkpoint = Training(base, Steps(work, base, steps, rows), exits, rank), work / "checkpoint.pt"
    if checkpoint.exists():
        training.resume(checkpoint)
    helpers = max(min(core_count() - 2, 8), 0)
    batches = DataLoader(
        training.steps, None, sampler=range(training.step, steps), num_workers=helpers, pin_memory=helpers > 0
    )
    saved_at, mean = time.monotonic(), 0
    for batch in batches:
        mean = mean + (training.learn(batch) - mean) * 0.05
        if training.step % 100 == 0:
            gold, raw, names, _ = (" ".join(f"{loss:.3f}" for loss in row) for row in mean.tolist())
            print(
                f"{time.strftime('%X')} step {training.step}: gold {gold}; raw {raw}; names {names}",
                flush=True,
            )
        if time.monotonic() - saved_at > CHECKPOINT_SECONDS:
            training.save(checkpoint)
            training.write_adapter(work / "adapter.safetensors")
            saved_at = time.monotonic()
    training.write_adapter(work / "adapter.safetensors")
    checkpoint.unlink(missing_ok=True)


if __name__ == "__main__":
    parser = base_and_work(__doc__)
    parser.add_argument("--steps", type=int, default=5600, help="(%(default)s)")
    parser.add_argument("--rows", type=int, default=192, help="of 128 subwords, in each step (%(default)s)")
    train(**vars(parser.parse_args()))
