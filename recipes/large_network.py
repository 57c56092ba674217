"""The large model in PyTorch, which is a frozen XLM-R with low-rank adapters and a head at each exit."""

import json

import torch
from large_layout import LABELS, NAME_TYPES
from safetensors import safe_open
from torch import nn
from torch.nn.functional import dropout, embedding, gelu, layer_norm, linear, scaled_dot_product_attention

from onoma.large.layers import MATRICES, NORMS, base_layer
from onoma.large.subwords import LONGEST_PASSAGE, Mark

EXITS = (6, 9, 12, 18)
RANK = 64
DROPOUT = 0.1
_HEAD_START_OF_O = 5.0  # or a type that a language's corpus does not mark would take its ordinary words


def best_device():
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def run_layer(states, mask, fixed, learnt, heads, dropped, seen=None):
    """Run one layer. `seen` collects what each matrix is multiplied by."""
    dtype, width = fixed["qkv"].dtype, states.shape[1:]

    def product(inputs, name):
        if seen is not None:
            seen[name] = inputs
        inputs, reads = inputs.to(dtype), (learnt[f"{name}_a"] * fixed[f"{name}_smooth"]).to(dtype)
        change = linear(linear(inputs, reads), learnt[f"{name}_b"].to(dtype))
        return linear(inputs, fixed[name]) + change + learnt[f"{name}_bias"].to(dtype)

    def added(states, change, norm):
        states = states + dropout(change, dropped, dropped > 0)
        return layer_norm(states, width, learnt[f"{norm}_scale"], learnt[f"{norm}_shift"])

    by_head = product(states, "qkv").view(len(mask), -1, 3, heads, width[0] // heads).permute(2, 0, 3, 1, 4)
    attended = scaled_dot_product_attention(*by_head, mask).transpose(1, 2).reshape(states.shape)
    states = added(states, product(attended, "out"), NORMS[0])
    return added(states, product(gelu(product(states, "up")), "down"), NORMS[1])


class Network(nn.Module):
    """Its parameters are all that is learnt. `base` is the folder of an XLM-R."""

    def __init__(self, base, device, exits=EXITS, rank=RANK, styles=1, published=1):
        super().__init__()
        self.exits, self.layers, self.fixed = exits, nn.ModuleList(), []
        self.heads = json.loads((base / "config.json").read_text("utf-8"))["num_attention_heads"]
        self.dtype = torch.bfloat16 if device.type == "cuda" else torch.float32
        with safe_open(base / "model.safetensors", "np") as file:
            self._read_embeddings(file, device)
            for number in range(exits[-1]):
                self._add_layer(base_layer(file.get_tensor, number), rank, device)
        width = self.words.shape[1]
        self.marks = nn.Parameter(self.words[:1].float().repeat(len(Mark), 1))
        self.styles = nn.Embedding.from_pretrained(torch.zeros(styles, width), freeze=False, padding_idx=0)
        self.exit_heads = nn.ModuleList(nn.Linear(width, LABELS + len(NAME_TYPES)) for _ in exits)
        self.published_head = nn.Linear(width, published)
        for head in (*self.exit_heads, self.published_head):
            nn.init.normal_(head.weight, std=0.002)
        for head in self.exit_heads:
            head.bias.data[0] = _HEAD_START_OF_O
        self.run_layer = torch.compile(run_layer, dynamic=False) if device.type == "cuda" else run_layer
        self.to(device)

    def _read_embeddings(self, file, device):
        def read(name):
            return torch.tensor(file.get_tensor(f"roberta.embeddings.{name}"), device=device).float()

        self.words = read("word_embeddings.weight").to(self.dtype)
        positions = read("position_embeddings.weight")[2 : 2 + LONGEST_PASSAGE]
        self.positions = positions + read("token_type_embeddings.weight")
        self.norm = read("LayerNorm.weight"), read("LayerNorm.bias")

    def _add_layer(self, arrays, rank, device):
        learnt = {name: torch.tensor(values).float() for name, values in arrays.items()}
        fixed = {name: learnt.pop(name).to(device, self.dtype) for name in MATRICES}
        for name in MATRICES:
            outputs, inputs = fixed[name].shape
            fixed[f"{name}_smooth"] = torch.ones(inputs, device=device)
            learnt[f"{name}_a"] = torch.randn(rank, inputs) * 0.6 / inputs**0.5
            learnt[f"{name}_b"] = torch.zeros(outputs, rank)
        self.fixed.append(fixed)
        self.layers.append(nn.ParameterDict(learnt))

    def embedded(self, rows):
        is_mark = (rows["positions"] == 0)[..., None]
        words = embedding(rows["ids"], self.words).float()
        marks = nn.functional.one_hot(rows["ids"].clamp(max=len(Mark) - 1), len(Mark)).float() @ self.marks
        states = torch.where(is_mark, marks, words) + self.positions[rows["positions"]]
        states = layer_norm(states, states.shape[2:], *self.norm) + self.styles(rows["styles"])
        return states.flatten(0, 1), rows["owners"][:, None, :, None] == rows["owners"][:, None, None, :]

    def forward(self, rows):
        """Give by exit and subword the log probabilities of labels and of names' types, and the states."""
        (states, mask), at_exits = self.embedded(rows), []
        for number, (fixed, learnt) in enumerate(zip(self.fixed, self.layers, strict=True), start=1):
            states = self.run_layer(states, mask, fixed, dict(learnt), self.heads, DROPOUT * self.training)
            if number in self.exits:
                at_exits.append(states)
        scores = [head(states) for head, states in zip(self.exit_heads, at_exits, strict=True)]
        labels, types = torch.stack(scores).split([LABELS, len(NAME_TYPES)], dim=2)
        means = mask[:, 0] / mask[:, 0].sum(2, keepdim=True)
        types = (means @ types.view(len(scores), *mask.shape[::2], -1)).flatten(1, 2)
        return labels.log_softmax(2), types.log_softmax(2), at_exits

    @torch.no_grad()
    def reaches(self, rows):
        """Measure for each layer and matrix how large each channel of its input gets."""
        (states, mask), found = self.embedded(rows), []
        is_used = rows["owners"].ravel() >= 0
        for fixed, learnt in zip(self.fixed, self.layers, strict=True):
            states = run_layer(states, mask, fixed, dict(learnt), self.heads, 0, seen := {})
            sizes = {name: inputs[is_used].float().abs() for name, inputs in seen.items()}
            found.append(
                {name: size.topk(len(size) // 500 + 1, 0).values[-1] for name, size in sizes.items()}
            )
        return found

    def even_out(self, rows):
        """Have the adapters read the few very large channels of XLM-R less, or those would drown the rest."""
        for fixed, reaches in zip(self.fixed, self.reaches(rows), strict=True):
            for name, reach in reaches.items():
                reach = reach.clamp(min=0.3)
                fixed[f"{name}_smooth"].copy_((reach.median() / reach).clamp(max=1) ** 0.7)

    def weights(self):
        """Give all that was learnt for use, with `even_out` folded in."""
        weights = {name: values.detach().clone() for name, values in self.state_dict().items()}
        for number, fixed in enumerate(self.fixed):
            for name in MATRICES:
                weights[f"layers.{number}.{name}_a"] *= fixed[f"{name}_smooth"]
        return {
            name: values for name, values in weights.items() if not name.startswith(("styles", "published"))
        }

    @classmethod
    def load(cls, base, path, device):
        """Open what large_training.py wrote."""
        with safe_open(path, "pt") as file:
            weights = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            exits = tuple(json.loads(file.metadata()["exits"]))
        network = cls(base, device, exits, len(weights["layers.0.qkv_a"]))
        network.load_state_dict(weights, strict=False)
        return network.eval()
