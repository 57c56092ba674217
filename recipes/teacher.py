"""The teacher: the first layers of an XLM-R, with a linear head on each token's first subword.

    teacher = Teacher.load("teacher.safetensors").for_labelling(best_device())
    teacher.label([["Angela", "Merkel", "besuchte", "Gent"]])

Its file is safetensors, with the keys of `XLMRobertaModel`, `head.weight` and `head.bias`. The word
embeddings are frozen, so they come from the base model and are not in it. An int8 matrix is to be multiplied
by its `.scale`. The metadata has `labels`, and `base` unless that is FacebookAI/xlm-roberta-base.
"""

import math
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
import transformers

from onoma import InputError, NotAModelError
from onoma.formats.output import atomic_output
from onoma.text.tags import OUTSIDE

BASE = "FacebookAI/xlm-roberta-base"
ROW_LENGTH = 128
_ROOM = ROW_LENGTH - 2  # a row opens and closes with a mark
_MOST_SUBWORDS = 32  # of one token, such as an address
_FROZEN = "embeddings.word_embeddings.weight"


@dataclass
class Row:
    """What the encoder reads at once: some tokens that follow each other."""

    first_token: int
    """Counted over all the sentences that were packed."""
    subwords: list[int] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    """Where in `subwords` each token starts."""

    @property
    def tokens(self):
        return slice(self.first_token, self.first_token + len(self.starts))


def pack(sentences):
    """Rows of whole sentences, each given as its tokens' subwords. Only one that fits no row is cut."""
    rows, done = [], 0
    for sentence in sentences:
        for piece in _pieces(sentence):
            if not rows or len(rows[-1].subwords) + sum(map(len, piece)) > _ROOM:
                rows.append(Row(done))
            for subwords in piece:
                rows[-1].starts.append(len(rows[-1].subwords))
                rows[-1].subwords += subwords
            done += len(piece)
    return rows


def _pieces(sentence):
    """Of about equal length, so that no last few tokens are left without context."""
    total = sum(map(len, sentence))
    enough = total / max(1, math.ceil(total / _ROOM))
    piece, size = [], 0
    for subwords in sentence:
        if size >= enough or size + len(subwords) > _ROOM:
            yield piece
            piece, size = [], 0
        piece.append(subwords)
        size += len(subwords)
    if piece:
        yield piece


class Decoder:
    """Finds the likeliest labels that are valid IOB2."""

    def __init__(self, labels):
        self._may_open = np.array([not label.startswith("I-") for label in labels])
        kinds = np.array([label[2:] for label in labels])
        self._may_follow = self._may_open | (kinds[:, None] == kinds)

    def best_path(self, log_probabilities):
        path = log_probabilities.argmax(1)
        if self._may_open[path[:1]].all() and self._may_follow[path[:-1], path[1:]].all():
            return path
        best, sources = np.where(self._may_open, log_probabilities[0], -np.inf), []
        for scores in log_probabilities[1:]:
            ways = np.where(self._may_follow, best[:, None], -np.inf)
            sources.append(ways.argmax(0))
            best = ways.max(0) + scores
        path[-1] = best.argmax()
        for at in reversed(range(len(sources))):
            path[at] = sources[at][path[at + 1]]
        return path


def iob2_labels(types):
    return [OUTSIDE, *(f"{prefix}-{kind}" for kind in types for prefix in "BI")]


def best_device():
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_quick_bfloat16(device):
    """Where it is emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16", "bf16"))


class Teacher(torch.nn.Module):
    def __init__(self, base, layers, labels):
        """The first `layers` of `base`, a folder or a name on the Hugging Face hub, with a new head."""
        super().__init__()
        self.base = str(Path(base).resolve() if Path(base).is_dir() else base)
        self.labels = list(labels)
        # It would list the weights of the later layers as unexpected.
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        config = transformers.AutoConfig.from_pretrained(base)
        if config.model_type != "xlm-roberta":
            raise InputError(f"{base} is a {config.model_type} model, and the base must be an XLM-R")
        if not 0 < layers <= config.num_hidden_layers:
            raise InputError(f"{layers} layers were asked for, and {base} has {config.num_hidden_layers}")
        config.num_hidden_layers = layers
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(base)
        # With `use_kernels`, it may fetch code from the hub and run it.
        self.encoder = transformers.XLMRobertaModel.from_pretrained(
            base, config=config, add_pooling_layer=False, dtype=torch.float32, use_kernels=False
        )
        self.encoder.get_parameter(_FROZEN).requires_grad_(False)
        self.head = torch.nn.Linear(config.hidden_size, len(labels))

    @property
    def device(self):
        return self.head.weight.device

    def rows(self, sentences):
        """Sentences of tokens, packed. Each token is cut into subwords on its own."""
        tokens = list({token for sentence in sentences for token in sentence})
        cuts = self.tokenizer(tokens, add_special_tokens=False)["input_ids"] if tokens else []
        unknown = [self.tokenizer.unk_token_id]
        subwords = {token: cut[:_MOST_SUBWORDS] or unknown for token, cut in zip(tokens, cuts, strict=True)}
        return pack([subwords[token] for token in sentence] for sentence in sentences)

    def forward(self, rows, styles=None):
        """The labels' log probabilities for each token. A row's style is added to its subwords' vectors."""
        marks = self.tokenizer
        marked = [torch.tensor([marks.cls_token_id, *row.subwords, marks.sep_token_id]) for row in rows]
        subwords = torch.nn.utils.rnn.pad_sequence(marked, True, marks.pad_token_id).to(self.device)
        vectors = self.encoder.embeddings.word_embeddings(subwords)
        if styles is not None:
            vectors = vectors + styles[:, None]
        states = self.encoder(inputs_embeds=vectors, attention_mask=subwords != marks.pad_token_id)[0]
        width = subwords.shape[1]
        firsts = [at * width + 1 + start for at, row in enumerate(rows) for start in row.starts]
        return self.head(states.flatten(0, 1)[firsts].float()).float().log_softmax(1)

    def for_labelling(self, device):
        """Itself, in the quickest form for the device. Its weights lose precision, so save it first."""
        # Not int8: one scale a batch changes a quarter of the names, and one a token is little quicker.
        if has_quick_bfloat16(device):
            self.encoder.bfloat16()
        return self.to(device).eval()

    @torch.inference_mode()
    def label(self, sentences):
        """For each sentence of tokens, its tags and their probabilities. Neighbours are read as context."""
        bounds = [0, *accumulate(map(len, sentences))]
        scores = np.empty((bounds[-1], len(self.labels)), np.float32)
        rows = sorted(self.rows(sentences), key=lambda row: len(row.subwords))  # for less padding
        size = 256 if self.device.type == "cuda" else 8
        for at in range(0, len(rows), size):
            batch = rows[at : at + size]
            for row, own in zip(
                batch, self(batch).cpu().split([len(row.starts) for row in batch]), strict=True
            ):
                scores[row.tokens] = own.numpy()
        decoder, answers = Decoder(self.labels), []
        for start, end in pairwise(bounds):
            path = decoder.best_path(scores[start:end])
            answers.append(([self.labels[label] for label in path], np.exp(scores[range(start, end), path])))
        return answers

    def learnt_weights(self):
        """By their keys in the file."""
        weights = self.encoder.state_dict() | self.head.state_dict(prefix="head.")
        del weights[_FROZEN]
        return weights

    def set_learnt_weights(self, weights):
        for key, own in self.learnt_weights().items():
            own.copy_(weights[key])

    def save(self, path):
        arrays = {}
        for key, weights in self.learnt_weights().items():
            if key.startswith("encoder.") and weights.ndim == 2:
                scale = arrays[f"{key}.scale"] = weights.abs().amax(1, keepdim=True).clamp(min=1e-12) / 127
                weights = (weights / scale).round().to(torch.int8)
            arrays[key] = weights
        with atomic_output(path) as file:
            file.write(safetensors.torch.save(arrays, {"labels": " ".join(self.labels), "base": self.base}))

    @classmethod
    def load(cls, path):
        try:
            with safetensors.safe_open(path, "pt") as file:
                metadata, arrays = file.metadata() or {}, {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118
        except safetensors.SafetensorError as error:
            raise NotAModelError(f"{path} is not a teacher, or is cut off: {error}") from None
        layers = {key.split(".")[2] for key in arrays if key.startswith("encoder.layer.")}
        if not layers or "labels" not in metadata:
            raise NotAModelError(f"{path} is not a teacher")
        teacher = cls(metadata.get("base", BASE), len(layers), metadata["labels"].split())
        weights = {
            key: array * arrays.get(f"{key}.scale", 1)
            for key, array in arrays.items()
            if not key.endswith(".scale")
        }
        if _shapes(weights) != _shapes(teacher.learnt_weights()):
            raise NotAModelError(f"the weights in {path} do not fit its base model, {teacher.base}")
        teacher.set_learnt_weights(weights)
        return teacher


def _shapes(weights):
    return {key: array.shape for key, array in weights.items()}


def positive(text):
    """A count on the command line."""
    if int(text) < 1:
        raise ValueError(text)
    return int(text)
