from itertools import pairwise, product
from random import Random

import numpy as np
import pytest

pytest.importorskip("torch", reason='the teacher needs the "recipes" extra')
pytest.importorskip("transformers", reason='the teacher needs the "recipes" extra')

import safetensors.torch
import torch
from teacher import ROW_LENGTH, Decoder, Teacher, iob2_labels, pack

from onoma.errors import InputError, NotAModelError

pytestmark = pytest.mark.slow

LABELS = iob2_labels(["PER", "LOC"])
SENTENCES = [
    ["Anna", "left", "Gent", "."],
    [],
    ["Ada", "King", "stayed"] * 20,
    ["மதுரை", "\u200b", "x" * 500],
]


@pytest.fixture
def teacher(base):
    torch.manual_seed(0)
    return Teacher(base, 2, LABELS).eval().requires_grad_(False)


def scores(teacher):
    return teacher(teacher.rows(SENTENCES)).detach()


def test_packing_keeps_each_token_in_order_and_cuts_only_what_fits_no_row():
    random = Random(0)
    sentences = [
        [[random.random()] * random.choice([1, 1, 2, 3, 32]) for _ in range(random.randrange(40))]
        for _ in range(300)
    ]
    tokens, rows = [token for sentence in sentences for token in sentence], pack(sentences)
    for row in rows:
        assert 0 < len(row.subwords) <= ROW_LENGTH - 2
        assert [row.subwords[a:b] for a, b in pairwise([*row.starts, None])] == tokens[row.tokens]
    assert [at for row in rows for at in range(len(tokens))[row.tokens]] == list(range(len(tokens)))
    cuts, done = {row.first_token for row in rows}, 0
    for sentence in sentences:
        is_cut = bool(cuts.intersection(range(done + 1, done + len(sentence))))
        assert is_cut == (sum(map(len, sentence)) > ROW_LENGTH - 2)
        done += len(sentence)


def test_short_sentences_share_a_row_and_a_long_one_is_cut_evenly():
    assert [len(row.starts) for row in pack([[[5]] * 42] * 4)] == [126, 42]
    assert [len(row.starts) for row in pack([[[5]] * 128])] == [64, 64]


def is_valid(tags):
    return all(tag[0] != "I" or before[1:] == tag[1:] for before, tag in pairwise(["O", *tags]))


@pytest.mark.parametrize("length", range(5))
def test_the_path_is_the_best_of_all_valid_ones(length):
    paths = [path for path in product(range(5), repeat=length) if is_valid([LABELS[at] for at in path])]
    for table in np.random.default_rng(0).normal(size=(30, length, 5)):
        best = max(paths, key=lambda path: sum(table[at, label] for at, label in enumerate(path)))
        assert tuple(Decoder(LABELS).best_path(table)) == best


def test_a_token_is_read_at_its_first_subword_whatever_else_is_in_the_batch(teacher):
    subwords = teacher.tokenizer("Anna left", return_tensors="pt")
    expected = teacher.head(teacher.encoder(**subwords)[0][0, [1, 5]]).log_softmax(1)
    rows = teacher.rows([["Anna", "left"]]) + teacher.rows(SENTENCES)
    torch.testing.assert_close(teacher(rows)[:2], expected)


def test_each_token_gets_a_valid_tag_and_its_probability(teacher):
    answers = teacher.label(SENTENCES)
    assert [len(tags) for tags, _ in answers] == [4, 0, 60, 3]
    assert all(is_valid(tags) for tags, _ in answers)
    chosen = [LABELS.index(tag) for tags, _ in answers for tag in tags]
    expected = scores(teacher).exp()[range(67), chosen]
    np.testing.assert_allclose(np.concatenate([own for _, own in answers]), expected, atol=1e-5)


def test_the_quick_form_gives_nearly_the_same_scores(teacher):
    exact = scores(teacher)
    torch.testing.assert_close(scores(teacher.for_labelling(torch.device("cpu"))), exact, atol=0.1, rtol=0)


def test_the_file_has_int8_matrices_and_gives_the_teacher_back(teacher, tmp_path):
    for weights in teacher.learnt_weights().values():
        weights += torch.randn_like(weights) / 10
    teacher.save(tmp_path / "teacher")
    arrays = safetensors.torch.load_file(tmp_path / "teacher")
    assert arrays["encoder.layer.1.intermediate.dense.weight"].dtype == torch.int8
    assert arrays["encoder.layer.1.intermediate.dense.weight.scale"].shape == (64, 1)
    assert not [key for key in arrays if "word_embeddings" in key or "layer.2" in key]
    loaded = Teacher.load(tmp_path / "teacher").eval()
    assert loaded.labels == LABELS
    torch.testing.assert_close(scores(loaded), scores(teacher), atol=0.05, rtol=0)


def test_other_files_are_refused(teacher, base, tmp_path):
    path = tmp_path / "teacher"
    with pytest.raises(NotAModelError, match="is not a teacher"):
        Teacher.load(base / "model.safetensors")
    teacher.labels = LABELS[:3]
    teacher.save(path)
    with pytest.raises(NotAModelError, match="do not fit its base model"):
        Teacher.load(path)
    path.write_bytes(path.read_bytes()[:-10])
    with pytest.raises(NotAModelError, match="cut off"):
        Teacher.load(path)


def test_more_layers_than_the_base_has_are_refused(base):
    with pytest.raises(InputError, match=r"4 layers were asked for, and .* has 3"):
        Teacher(base, 4, LABELS)
