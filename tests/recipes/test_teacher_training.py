import gzip
import json
import math
from dataclasses import replace
from random import Random

import numpy as np
import pytest

pytest.importorskip("torch", reason='the teacher needs the "recipes" extra')
pytest.importorskip("transformers", reason='the teacher needs the "recipes" extra')

import torch
from tagger_corpora import GOLD, Part
from teacher import Teacher
from teacher_training import LABELS, Settings, Training, allowed_labels, drawn, main, partial_loss, train

from onoma.errors import InputError
from onoma.formats.corpora.corpus import Sentence, Unmarked

pytestmark = pytest.mark.slow

PLAIN, ODD = Part("en", "plain-en"), Part("en", "odd-en", has_habits=True)


def sentence(text, tags, *unmarked):
    return Sentence(text.split(), [tags.split()], unmarked=tuple(Unmarked(*stretch) for stretch in unmarked))


FULL = [sentence("Ada King left Gent", "B-PER I-PER O B-LOC"), sentence("we saw Bob", "O O B-PER")]
CORPORA = [(PLAIN, FULL * 24), (ODD, FULL * 8)]


@pytest.fixture(autouse=True)
def one_thread():
    """More are slower on a tiny model."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture
def settings(base):
    return Settings(str(base), layers=1, epochs=15, learning_rate=0.01, rows=2)


def test_the_partial_loss_is_that_of_a_plain_reference():
    example = sentence(
        "a b c d e f g", "O O B-PRO O O O B-LOC", (0, 5, {"PRO"}), (4, 7, {"EVT"}), (1, 2, {"PER"})
    )
    possible = [
        "O B-PRO",
        "O B-PRO I-PRO B-PER",
        "B-PRO",
        "O B-PRO",
        "O B-PRO I-PRO B-EVT",
        "O B-EVT I-EVT",
        "B-LOC",
    ]
    scores = torch.randn(7, len(LABELS), generator=torch.Generator().manual_seed(0)).log_softmax(1)
    chances = [
        sum(math.exp(scores[at, LABELS.index(label)]) for label in labels.split())
        for at, labels in enumerate(possible)
    ]
    loss = partial_loss(scores, torch.from_numpy(allowed_labels(example)))
    assert loss.item() == pytest.approx(-sum(map(math.log, chances)) / 7, rel=1e-5)


def test_a_draw_stops_at_the_limit_and_recases_a_tenth():
    texts = [" ".join(tokens) for tokens, _ in drawn(FULL[:1] * 9000, 32_000, Random(0))]
    assert len(texts) == 8000
    assert set(texts) == {
        "Ada King left Gent",
        "ada king left gent",
        "ADA KING LEFT GENT",
        "Ada King Left Gent",
    }
    assert texts.count("Ada King left Gent") / 8000 == pytest.approx(0.9, abs=0.03)


def test_the_loss_falls_and_only_a_corpus_with_habits_gets_a_style(settings):
    training = Training(CORPORA, settings)
    frozen = training.teacher.encoder.embeddings.word_embeddings.weight
    before = frozen.clone()
    losses = [loss for _, loss in training.steps()]
    assert np.mean(losses[-5:]) < losses[0] / 10
    assert training.styles.weight.any(1).tolist() == [False, False, True]
    assert frozen.equal(before)


@pytest.mark.parametrize(("unmarked", "tag"), [([], "O"), ([(0, 3, {"PER"})], "B-PER")])
def test_an_unmarked_o_does_not_teach_that_a_name_is_none(settings, tmp_path, unmarked, tag):
    partial = [sentence("we saw Bob", "O O O", *unmarked), FULL[0]] * 72
    train([(PLAIN, FULL * 24), (PLAIN, partial)], settings, tmp_path / "teacher", 5)
    answers = Teacher.load(tmp_path / "teacher").eval().label([each.tokens for each in FULL * 4])
    assert [tags for tags, _ in answers[2:4]] == [FULL[0].tags[0], ["O", "O", tag]]


def stopped(steps, *arguments):
    left = iter(range(steps - 1))
    with pytest.raises(StopIteration):
        train(*arguments, checkpoint_minutes=0, report=lambda *_: next(left))


def test_a_resumed_run_equals_an_unbroken_one(settings, tmp_path):
    settings, unbroken, resumed = replace(settings, epochs=3), [], []
    train(CORPORA, settings, tmp_path / "unbroken", 5, lambda *report: unbroken.append(report))
    for steps in (2, 4):
        stopped(steps, CORPORA, settings, tmp_path / "resumed")
    train(CORPORA, settings, tmp_path / "resumed", 5, lambda *report: resumed.append(report))
    assert resumed == unbroken[6:] != []
    weights = [Teacher.load(tmp_path / name).learnt_weights() for name in ("unbroken", "resumed")]
    torch.testing.assert_close(*weights, atol=0, rtol=0)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["resumed", "unbroken"]


def test_a_checkpoint_of_another_job_or_a_damaged_one_is_refused(settings, tmp_path):
    output, checkpoint = tmp_path / "teacher", tmp_path / "teacher.checkpoint"
    stopped(1, CORPORA, settings, output)
    relabelled = [CORPORA[0], (ODD, [FULL[0], sentence("we saw Bob", "O O O")] * 8)]
    for job in ((CORPORA, replace(settings, epochs=2)), (relabelled, settings)):
        with pytest.raises(InputError, match="other options or corpora"):
            train(*job, output, 5)
    checkpoint.write_bytes(checkpoint.read_bytes()[:-100])
    with pytest.raises(InputError, match="cannot be read as a checkpoint"):
        train(CORPORA, settings, output, 5)


def test_the_command_trains_on_the_gold_corpora(base, tmp_path, monkeypatch):
    folder = tmp_path / "data/corpora"
    for part in GOLD:
        (folder / part.folder).mkdir(parents=True)
        (folder / part.folder / "train.conll.gz").write_bytes(gzip.compress(b"Bob\tB-PER\nleft\tO\n\n"))
    (folder / "sources.json").write_text(json.dumps({part.folder: {"may_ship": True} for part in GOLD}))
    monkeypatch.chdir(base.parent)
    options = f"--base {base.name} --layers 2 --epochs 5 --learning-rate 0.01 --threads 1".split()
    monkeypatch.setattr(
        "sys.argv", ["teacher_training.py", str(tmp_path), str(tmp_path / "teacher"), *options]
    )
    main()
    monkeypatch.chdir(tmp_path)  # where the base's relative path leads nowhere
    teacher = Teacher.load("teacher").eval()
    assert len(teacher.encoder.encoder.layer) == 2
    assert teacher.label([["Bob", "left"]])[0][0] == ["B-PER", "O"]
