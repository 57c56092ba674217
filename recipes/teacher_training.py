"""Train a teacher on the gold corpora: python recipes/teacher_training.py SHARED OUTPUT

The defaults suit a CPU. On a GPU, which is used if there is one, train a larger teacher on more text:

    python recipes/teacher_training.py SHARED teacher.safetensors --base FacebookAI/xlm-roberta-large \\
        --layers 24 --most-tokens 500000 --epochs 3 --learning-rate 2e-5

Where a corpus does not mark a type, the loss sums over the labels that its O could be. A corpus with habits
of its own gets a learnt style vector, which takes them up and is not saved. A tenth of the text is recased.

OUTPUT.checkpoint is written as it goes, and the same command carries on from it after a stop. It needs the
`recipes` extra, and downloads the base model the first time.
"""

import argparse
import hashlib
import time
from dataclasses import dataclass, fields
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from tagger_corpora import GOLD, read_gold
from teacher import BASE, Row, Teacher, best_device, has_quick_bfloat16, iob2_labels, positive

from onoma import InputError
from onoma.cli.errors import errors_explained
from onoma.cli.progress import progress
from onoma.formats.output import atomic_output
from onoma.running import no_report
from onoma.text.tags import OUTSIDE

LABELS = iob2_labels(["PER", "ORG", "LOC", "PRO", "EVT"])
_NUMBERS = {label: number for number, label in enumerate(LABELS)}
_PASSAGE = 8  # sentences that are drawn and recased together, so that rows read as running text
_RECASED_SHARE = 0.1
_CASES = (str.lower, str.lower, str.upper, str.capitalize)
_WARM_UP = 0.06
_NO_STYLE = 0


@dataclass(frozen=True)
class Settings:
    base: str = BASE
    layers: int = 8
    most_tokens: int = 30_000
    epochs: int = 1
    learning_rate: float = 8e-5
    rows: int = 16
    seed: int = 0


class Example(NamedTuple):
    row: Row
    allowed: np.ndarray
    style: int


def allowed_labels(sentence):
    """For each token and label, whether the label may be right."""
    (tags,) = sentence.tags
    hidden = np.zeros((len(tags), len(LABELS)), bool)
    for start, end, types in sentence.unmarked:
        hidden[start:end, [_NUMBERS[f"B-{kind}"] for kind in types]] = True
    hidden[[tag != OUTSIDE for tag in tags]] = False
    # Each I- label comes after its B-. A hidden name goes on only from a token that may hide it too.
    hidden[1:, 2::2] = hidden[1:, 1::2] & hidden[:-1, 1::2]
    return hidden | np.eye(len(LABELS), dtype=bool)[[_NUMBERS[tag] for tag in tags]]


def partial_loss(log_probabilities, allowed):
    return -log_probabilities.masked_fill(~allowed, -torch.inf).logsumexp(1).mean()


def drawn(sentences, most_tokens, random):
    """Passages at random up to that many tokens, as (tokens, allowed labels) for each sentence."""
    starts, size = list(range(0, len(sentences), _PASSAGE)), 0
    random.shuffle(starts)
    for start in starts:
        recase = random.choice(_CASES) if random.random() < _RECASED_SHARE else str
        for sentence in sentences[start : start + _PASSAGE]:
            if size >= most_tokens:
                return
            size += len(sentence.tokens)
            yield list(map(recase, sentence.tokens)), allowed_labels(sentence)


def batches_of(teacher, corpora, settings, epoch):
    """Each epoch draws anew from the corpora, which are pairs of a part and its sentences."""
    random, examples = Random(f"{settings.seed} {epoch}"), []
    for number, (part, sentences) in enumerate(corpora, 1):
        if not sentences:
            raise InputError(f"{part.folder} has no sentences")
        tokens, allowed = zip(*drawn(sentences, settings.most_tokens, random), strict=True)
        allowed, style = np.concatenate(allowed), number if part.has_habits else _NO_STYLE
        examples += [Example(row, allowed[row.tokens], style) for row in teacher.rows(tokens)]
    random.shuffle(examples)
    return [examples[at : at + settings.rows] for at in range(0, len(examples), settings.rows)]


class Training:
    """All that changes as a teacher learns."""

    def __init__(self, corpora, settings):
        torch.manual_seed(settings.seed)
        self.corpora, self.settings = corpora, settings
        self.teacher = Teacher(settings.base, settings.layers, LABELS).to(best_device()).train()
        zeros = torch.zeros(1 + len(corpora), self.teacher.head.in_features, device=self.teacher.device)
        self.styles = torch.nn.Embedding.from_pretrained(zeros, freeze=False, padding_idx=_NO_STYLE)
        self._weights = [w for w in (*self.teacher.parameters(), self.styles.weight) if w.requires_grad]
        self._optimiser = torch.optim.AdamW(self._weights, fused=True)
        self._epoch = self._step = 0
        digest = hashlib.sha256(repr(settings).encode())
        for part, sentences in corpora:
            digest.update(repr((part.has_habits, len(sentences))).encode())
            for sentence in sentences:
                unmarked = [(start, end, sorted(types)) for start, end, types in sentence.unmarked]
                digest.update(repr((sentence.tokens, sentence.tags, unmarked)).encode())
        self._job = digest.hexdigest()

    def steps(self):
        """Takes the steps that remain. After each, it yields the share that is done and the loss."""
        while self._epoch < self.settings.epochs:
            batches = batches_of(self.teacher, self.corpora, self.settings, self._epoch)
            for batch in batches[self._step :]:
                done = (self._epoch + (self._step + 0.5) / len(batches)) / self.settings.epochs
                loss = self._learn(batch, min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP)))
                self._step += 1
                yield done, loss
            self._epoch, self._step = self._epoch + 1, 0

    def _learn(self, batch, share_of_rate):
        # So that dropout is the same in a resumed run.
        torch.manual_seed(Random(f"{self.settings.seed} {self._epoch} {self._step}").getrandbits(32))
        rows, allowed, styles = zip(*batch, strict=True)
        device = self.teacher.device
        with torch.autocast(device.type, torch.bfloat16, enabled=has_quick_bfloat16(device)):
            scores = self.teacher(rows, self.styles(torch.tensor(styles, device=device)))
        loss = partial_loss(scores, torch.from_numpy(np.concatenate(allowed)).to(device))
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self._weights, 1.0, error_if_nonfinite=True)
        self._optimiser.param_groups[0]["lr"] = self.settings.learning_rate * share_of_rate
        self._optimiser.step()
        self._optimiser.zero_grad()
        return loss.item()

    def save(self, path):
        state = {
            "job": self._job,
            "place": (self._epoch, self._step),
            "teacher": self.teacher.learnt_weights(),
            "styles": self.styles.state_dict(),
            "optimiser": self._optimiser.state_dict(),
        }
        with atomic_output(path) as file:
            torch.save(state, file)

    def resume(self, path):
        try:
            state = torch.load(path, map_location="cpu", weights_only=True)
        except Exception:  # torch raises many kinds, by where the damage is
            raise InputError(f"{path} cannot be read as a checkpoint: delete it to start again") from None
        if state["job"] != self._job:
            raise InputError(
                f"{path} is from other options or corpora: give the same ones, or delete it to start again"
            )
        self._epoch, self._step = state["place"]
        self.teacher.set_learnt_weights(state["teacher"])
        self.styles.load_state_dict(state["styles"])
        self._optimiser.load_state_dict(state["optimiser"])


def train(corpora, settings, output, checkpoint_minutes, report=no_report):
    checkpoint = output.with_name(f"{output.name}.checkpoint")
    training = Training(corpora, settings)
    if checkpoint.exists():
        training.resume(checkpoint)
    saved_at = time.monotonic()
    for done, loss in training.steps():
        if time.monotonic() - saved_at >= 60 * checkpoint_minutes:
            training.save(checkpoint)
            saved_at = time.monotonic()
        report(f"Training, loss {loss:.3f}", round(1000 * done), 1000)
    training.teacher.save(output)
    checkpoint.unlink(missing_ok=True)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("shared", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--base", help="an XLM-R, as a folder or a name on the hub (%(default)s)")
    parser.add_argument("--layers", type=positive, help="how many of its layers to keep (%(default)s)")
    parser.add_argument("--most-tokens", type=positive, help="from each corpus in each epoch (%(default)s)")
    parser.add_argument("--epochs", type=positive, help="(%(default)s)")
    parser.add_argument("--learning-rate", type=float, help="at its peak (%(default)s)")
    parser.add_argument("--rows", type=positive, help="of 128 subwords, in each step (%(default)s)")
    parser.add_argument("--seed", type=int, help="(%(default)s)")
    parser.add_argument(
        "--checkpoint-minutes", type=float, default=5, help="between checkpoints (%(default)s)"
    )
    parser.add_argument("--threads", type=positive, default=torch.get_num_threads(), help="(all cores)")
    parser.set_defaults(**vars(Settings()))
    options = parser.parse_args()
    if not 0 < options.learning_rate < 1:
        parser.error("--learning-rate must be between 0 and 1")
    if options.output.is_dir() or not options.output.parent.is_dir():
        parser.error(f"{options.output} must be a file in a folder that exists")
    settings = Settings(**{field.name: getattr(options, field.name) for field in fields(Settings)})
    torch.set_num_threads(options.threads)
    with errors_explained(), progress() as report:
        corpora = []
        for part in GOLD:
            report("Reading", len(corpora), len(GOLD))
            corpora.append((part, read_gold(options.shared, part)))
        train(corpora, settings, options.output, options.checkpoint_minutes, report)


if __name__ == "__main__":
    main()
