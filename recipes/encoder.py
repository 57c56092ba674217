"""Train the encoder that taggers carry: python recipes/encoder.py SHARED BASE WORK

BASE and WORK are as for large_training.py, once joint_labels.py has run.
It writes WORK/encoder.model, and uses a GPU if there is one.
"""

import argparse
from pathlib import Path
from random import Random

import numpy as np
import torch
from gazetteer_building import load_gazetteer
from large_network import best_device
from safetensors import safe_open
from sentencepiece import SentencePieceProcessor
from tagger_text import SCHEME, training_text
from torch import nn
from torch.nn.functional import conv2d, embedding, relu

from onoma._kernels.encoder import piece_keys
from onoma._kernels.text import Strings
from onoma.cli.progress import progress
from onoma.formats.model_file import Contents, save_model
from onoma.hash_tables import row_table
from onoma.tagging.annotated import Annotated, grouped, varied
from onoma.tagging.columns import ColumnMaker
from onoma.tagging.crf.model import VECTOR_WIDTH
from onoma.tagging.encoder import COLUMNS, PIECE_WIDTH, SHAPES, TAPS, WINDOW, WORD_COLUMNS, inputs_of
from onoma.tagging.tagger import shipped_gazetteer
from onoma.text.folding import folding
from onoma.text.tokens import tokenise

EPOCHS = 10
RATE = 7e-3
BATCH_TOKENS = 20_000
HIDDEN = 1536  # of the layer that makes the pieces' vectors, which is not saved
RECASED_SHARE = 0.2
# The share of words that lose their pieces, or their gazetteer codes, in a step. The CRF is trained on the
# same text, and would trust too much an encoder that knew it by heart.
DROPOUT = 0.1
PULL_WEIGHT = 0.02  # towards O, of a token that may hide a name
_PIECE_LIMIT = 4  # of a piece's vector, which is saved in bytes


def language_model(base):
    """Read each piece of XLM-R, the log of its frequency, and its embedding."""
    processor = SentencePieceProcessor(str(base / "sentencepiece.bpe.model"))
    ids = [number for number in range(len(processor)) if not processor.is_control(number)][1:]  # 0 is unknown
    with safe_open(base / "model.safetensors", "pt") as file:
        embeddings = file.get_tensor("roberta.embeddings.word_embeddings.weight")[1:]
    return processor.id_to_piece(ids), np.array(processor.get_score(ids)), embeddings[ids]


def fold_pieces(pieces, scores, embeddings):
    """The table of folded pieces, and for each its spellings' mean embedding and frequencies by case."""
    texts = [piece.removeprefix("▁") for piece in pieces]
    # The key of each piece as a word's first, and as a later one; 0 if no word can hold it.
    opening, later = (piece_keys(folding(), Strings(texts), opens) for opens in (True, False))
    opens = np.array([piece[0] == "▁" for piece in pieces])
    is_unspaced = np.array([len(list(tokenise(text * 2))) > 1 and text.isalpha() for text in texts])
    is_han_or_kana = is_unspaced & (np.array(texts) >= "\u3040")
    is_long = np.array([len(text) > 1 for text in texts])
    # Without spaces, any piece may open a word; but Han and kana are tokens of one character.
    keys = np.concatenate(
        [
            np.where(opens | is_unspaced, opening, later) * ~(is_han_or_kana & is_long),
            later * (is_unspaced & ~opens & ~is_han_or_kana),
        ]
    )
    sources = np.tile(np.arange(len(pieces)), 2)[keys > 0]
    distinct, rows = np.unique(keys[keys > 0], return_inverse=True)
    rows, count = rows + 1, len(distinct) + 1  # row 0 is for an unknown character

    frequencies = np.exp(scores[sources])
    has_capital = np.array([texts[source] != texts[source].lower() for source in sources])
    by_case = [np.bincount(rows, frequencies * (has_capital == case), count) for case in (True, False)]
    shares = frequencies**0.5 / np.bincount(rows, frequencies**0.5, count)[rows]
    embeddings = (embeddings - embeddings.mean(0)) / embeddings.std(0)
    means = torch.zeros(count, embeddings.shape[1]).index_add_(
        0, torch.from_numpy(rows), embeddings[sources] * torch.from_numpy(shares).float()[:, None]
    )
    facts = np.stack([np.log(own + 1e-8) + 15 for own in by_case], axis=1)
    table = row_table(distinct, np.arange(1, count), 0.7)
    return table, means.bfloat16(), torch.from_numpy(facts).float()


def means(rows, counts):
    """Of each run of so many rows."""
    sums = rows.new_zeros(len(counts), rows.shape[1]).index_add(0, torch.repeat_interleave(counts), rows)
    return sums / counts[:, None]


class Network(nn.Module):
    """The layers of onoma.tagging.encoder, after two that make the pieces' vectors and before a head."""

    def __init__(self, embeddings, facts):
        super().__init__()
        self.embeddings, self.facts = (nn.Buffer(known) for known in (embeddings, facts))
        self.from_embedding, self.from_facts = (
            nn.Linear(embeddings.shape[1], HIDDEN),
            nn.Linear(2, HIDDEN, False),
        )
        self.to_piece = nn.Linear(HIDDEN, PIECE_WIDTH)
        spreads = {
            name: 0.7 * shape[0] ** -0.5
            for name, shape in SHAPES.items()
            if name.startswith(("from", "taps"))
        }
        self.saved = nn.ParameterDict(
            {name: torch.randn(shape) * spreads.get(name, 0) for name, shape in SHAPES.items()}
        )
        self.head = nn.Linear(VECTOR_WIDTH, SCHEME.size)
        sizes = torch.tensor(list(COLUMNS.values()))
        self.firsts, self.lasts = nn.Buffer(sizes.cumsum(0) - sizes), nn.Buffer(sizes.cumsum(0) - 1)

    def piece_vectors(self, pieces):
        hidden = self.from_embedding(self.embeddings[pieces].float()) + self.from_facts(self.facts[pieces])
        return _PIECE_LIMIT * torch.tanh(self.to_piece(relu(hidden)) / _PIECE_LIMIT)

    def embedded(self, codes, columns):
        rows = torch.minimum(codes + self.firsts[columns, None], self.lasts[columns, None])
        return self.saved["embeddings"].index_select(0, rows.ravel()).view(*rows.shape, -1).sum(0)

    def words(self, pieces, codes):
        saved, is_piece = self.saved, pieces >= 0
        counts = is_piece.sum(1)
        distinct, places = torch.unique(pieces[is_piece], return_inverse=True)
        vectors, ends = self.piece_vectors(distinct).index_select(0, places), counts.cumsum(0)
        edges = vectors.index_select(0, ends - counts), vectors.index_select(0, ends - 1)
        is_kept = torch.rand(2, len(pieces), 1, device=pieces.device) >= DROPOUT * self.training
        codes = torch.cat([codes[:2], codes[2:] * is_kept[1].T])  # case and length stay
        return relu(
            (torch.cat([edges[0], means(vectors, counts), edges[1]], 1) * is_kept[0]) @ saved["from_pieces"]
            + embedding(counts - 1, saved["by_count"])
            + self.embedded(codes, slice(len(WORD_COLUMNS)))
        )

    def forward(self, pieces, word_codes, token_codes, ids, lengths):
        saved, words = self.saved, self.words(pieces, word_codes)
        sentences, gap = torch.repeat_interleave(lengths), TAPS // 2
        # With empty places round each sentence, a neighbour is always at the same distance.
        taps = torch.arange(WINDOW, device=ids.device)
        places = torch.arange(len(ids), device=ids.device) + gap * (sentences + 1)
        spaced = ids.new_full((len(ids) + gap * (len(lengths) + 1),), len(words)).index_put_((places,), ids)
        window = spaced[places[:, None] + taps - WINDOW // 2]
        products = (torch.cat([words, saved["edge"][None]]) @ saved["from_words"]).view(-1, VECTOR_WIDTH)
        of_sentences = means(words.index_select(0, ids), lengths) @ saved["from_sentence"]
        second = relu(
            products.index_select(0, (window * WINDOW + taps).T.ravel()).view(WINDOW, len(ids), -1).sum(0)
            + of_sentences.index_select(0, sentences)
            + self.embedded(token_codes, slice(len(WORD_COLUMNS), None))
        )
        spread = second.new_zeros(len(spaced), VECTOR_WIDTH).index_copy(0, places, second)
        filters = saved["taps"].T[:, None, None]
        around = conv2d(spread.T[None, :, None], filters, padding=(0, gap), groups=VECTOR_WIDTH)[0, :, 0].T
        return relu(second + saved["bias"] + around.index_select(0, places) @ saved["from_tokens"])

    @torch.no_grad()
    def contents(self, piece_table):
        step = _PIECE_LIMIT / 127
        vectors = torch.cat([self.piece_vectors(own) for own in torch.arange(len(self.facts)).split(10_000)])
        arrays = {name: values.numpy().copy() for name, values in self.saved.items()}
        arrays["from_pieces"] *= step
        arrays |= {
            "piece_table": piece_table,
            "piece_vectors": (vectors / step).round().to(torch.int8).numpy(),
        }
        return Contents({}, arrays)


def example(documents, maker, piece_table):
    """A step's inputs, and for each token a row of a table that says which labels are right."""
    data = Annotated(documents, [SCHEME])
    batch = maker.batch(data.tokens)
    inputs = inputs_of(batch, maker.columns(batch, COLUMNS), piece_table)
    labels, label_sets = data.partial[0]
    table = np.vstack([np.eye(SCHEME.size), label_sets]) > 0
    return [own.astype(np.int32) for own in inputs], labels, table


def examples(corpora, gazetteer, piece_table, batch_tokens=BATCH_TOKENS):
    random, maker = Random(0), ColumnMaker(gazetteer)
    alone = ([sentence] for corpus in corpora.values() for sentence in corpus.sentences if sentence.tokens)
    documents = list(varied(alone, RECASED_SHARE, random))
    random.shuffle(documents)
    return [example(group, maker, piece_table) for group in grouped(documents, batch_tokens)]


def train(network, steps, report, epochs=EPOCHS):
    """Each token's label is guessed alone. The CRF adds what one label says of the next."""
    random, total, device = Random(0), epochs * len(steps), best_device()
    network.to(device)
    rates = [
        {"params": own, "lr": RATE * (0.15 if name.startswith("from_embedding") else 1)}
        for name, own in network.named_parameters()
    ]
    optimiser = torch.optim.AdamW(rates, betas=(0.9, 0.98), weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 200, 1 - step / total)
    )
    mean = 0
    for done, (inputs, labels, table) in enumerate(
        step for _ in range(epochs) for step in random.sample(steps, len(steps))
    ):
        *inputs, labels, table = (
            torch.from_numpy(part).to(device).long() for part in (*inputs, labels, table)
        )
        chances = network.head(network(*inputs)).softmax(1) + 1e-12
        pull = PULL_WEIGHT * chances[:, 0].log() * (labels >= SCHEME.size)
        loss = -((chances * table[labels]).sum(1).log() + pull).mean()
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1, foreach=True)
        optimiser.step()
        schedule.step()
        mean += (loss.item() - mean) / min(done + 1, 200)
        report(f"Training, loss {mean:.4f}", done, total)
    return network.cpu().eval()


def main(shared, base, work, gazetteer):
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    torch.set_float32_matmul_precision("high")
    piece_table, *known = fold_pieces(*language_model(base))
    steps = examples(
        training_text(shared, work, is_limited=False), gazetteer or shipped_gazetteer(), piece_table
    )
    with progress() as report:
        network = train(Network(*known), steps, report)
    save_model(work / "encoder.model", "encoder", network.contents(piece_table))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("shared", "base", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument(
        "--gazetteer", type=load_gazetteer, help="from gazetteer.py; or else the shipped tagger's"
    )
    main(**vars(parser.parse_args()))
