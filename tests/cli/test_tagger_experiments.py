"""`train tagger`, `evaluate tagger` and `compare tagger`."""

import json
from pathlib import Path
from string import ascii_lowercase

import pytest
from made_up_corpus import FEATURES, onoma, write_corpus

from onoma.errors import InputError
from onoma.evaluation.tagger.folds import make_folds, training_part
from onoma.formats.corpora import Corpus, Sentence, read_corpus
from onoma.tagging.tagger import Tagger

QUICK = ("--epochs", 3, "--threads", 1)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tagger")
    corpus = write_corpus(folder / "train.conll")
    onoma("train", "tagger", corpus, "-o", folder / "tiny.model", "--features", FEATURES, *QUICK)
    return folder / "tiny.model"


@pytest.fixture(autouse=True)
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return write_corpus(Path("corpus.conll"))


def edit(path, old, new, count=-1):
    path.write_text(path.read_text().replace(old, new, count))


def evaluate(model, *arguments):
    return json.loads(
        onoma("evaluate", "tagger", "corpus.conll", "--model", model, "--json", *arguments).stdout
    )


def test_training_maps_types_and_tells_what_was_mended(corpus):
    edit(corpus, "B-PER", "I-PER", 1)
    settings = ["--features", "words", "--map", "org=,LOC=PLACE,CITY=PLACE", "--dev", corpus, *QUICK]
    result = onoma("train", "tagger", corpus, "-o", "out.model", *settings)
    assert Tagger.load("out.model").types_ == ["PER", "PLACE"]
    assert "1 names that opened with I-" in result.stderr
    assert result.stderr.count("--map does nothing for CITY:") == 1


def test_training_with_a_template(corpus):
    Path("template").write_text("U0:%x[0,0]\nU1:%x[-1,0]\nB\n")
    onoma("train", "tagger", corpus, "-o", "out.model", "--template", "template", *QUICK)
    assert evaluate("out.model")["overall"]["f1"] == 1


@pytest.mark.parametrize(
    "arguments",
    [
        ["train", "-o", "out.model", "--features", "wrods"],
        ["train", "-o", "out.model", "--features", "paper", "--template", "corpus.conll"],
        ["train", "-o", "out.model", "--epochs", "0"],
        ["train", "-o", "corpus.conll", "--dev", "corpus.conll"],
        ["compare", "--features", "wrods"],
        ["compare", "--folds", "1"],
    ],
)
def test_bad_options_are_found_before_reading(arguments):
    assert onoma(arguments[0], "tagger", "missing.conll", *arguments[1:]).exit_code == 2


def test_scores_agree_with_seqeval(model, corpus):
    metrics = pytest.importorskip("seqeval.metrics")
    edit(corpus, "Gent\tB-LOC", "Gent\tB-ORG")
    edit(corpus, "Holm\tI-PER", "Holm\tO")
    edit(corpus, "Pune\tB-LOC", "Pune\tO")
    gold = read_corpus(corpus)
    answers = [levels[0] for levels in Tagger.load(model).tag_corpus(gold)]
    theirs = metrics.classification_report([s.tags[0] for s in gold.sentences], answers, output_dict=True)
    ours = evaluate(model, "--report", "report")
    assert ours["overall"]["f1"] < 1
    for kind, score in (ours["by_type"] | {"micro avg": ours["overall"]}).items():
        assert list(score.values()) == pytest.approx(list(theirs[kind].values()))
    assert "other edges" in Path("report/index.html").read_text("utf-8").partition("Commonest mistakes")[2]


def test_choosing_types_moves_no_inner_name_out(model):
    result = evaluate(model, "--types", "loc")
    assert list(result["by_type"]) == ["LOC"]
    assert [
        (level["overall"]["support"], level["overall"]["f1"]) for level in (result, *result["inner"])
    ] == [
        (16, 1),
        (16, 1),
    ]
    assert evaluate(model, "--types", "PER")["inner"] == []


def test_types_that_the_model_lacks_are_named(model, corpus):
    edit(corpus, "-PER", "-HUMAN")
    edit(corpus, "-ORG", "-org")
    command = ["evaluate", "tagger", corpus, "--model", model]
    assert "count as missed: HUMAN; give --types" in onoma(*command).stderr
    assert onoma(*command, "--types", "LOC").stderr == ""
    for rule in ("HUMAN=PER", "PER=HUMAN"):
        assert evaluate(model, "--map", rule)["overall"]["f1"] == 1


def test_folds_keep_documents_whole():
    corpus = Corpus(
        [Sentence([str(n)], [["O"]], starts_document=at == 0) for n in range(12) for at in range(1 + n % 4)]
    )
    folds = make_folds(corpus, 3, None, seed=0)
    assert [len(fold) for fold in folds] == [10, 10, 10]
    assert sum(len({sentence.tokens[0] for sentence in fold}) for fold in folds) == 12
    assert sum(map(len, make_folds(corpus, 3, 11, seed=0))) == 11
    with pytest.raises(InputError, match="there are 12"):
        make_folds(corpus, 13, None, seed=0)


def test_copies_share_a_fold_and_a_common_footer_is_kept_out_of_training():
    def document(*texts):
        return [Sentence(text.split(), [["O"] * 2], starts_document=not at) for at, text in enumerate(texts)]

    def bodies(sentences):
        return {" ".join(sentence.tokens).lower() for sentence in sentences}

    originals = [document("Page one", f"a {n}", f"b {n}", f"c {n}") for n in range(6)]
    copies = [document(f"A {n}", f"B {n}", f"C {n}") for n in range(6)]
    folds = make_folds(Corpus([own for whole in originals + copies for own in whole]), 3, None, seed=0)
    assert [len(fold) for fold in folds] == [14, 14, 14]
    for at, fold in enumerate(folds):
        training = training_part(folds, at, "distinct")
        assert bodies(training.sentences).isdisjoint(bodies(fold))
        assert [len(own) for own in training.documents()] == [3] * 8
        assert len(training_part(folds, at, "papers").sentences) == 28


def test_only_the_papers_protocol_rewards_learning_by_heart(corpus):
    def f1(*options):
        command = ["compare", "tagger", corpus, "--folds", 3, "--features", "words", "--work", "work"]
        return json.loads(onoma(*command, "--json", "--threads", 1, *options).stdout)["runs"][0]["f1"]

    corpus.write_text("".join(f"{word} B-T{n % 5}\n\n" for n, word in enumerate(ascii_lowercase)) * 8)
    assert f1() < 0.4 and f1("--protocol", "papers") > 0.9


def test_the_ablation_says_where_its_pos_comes_from(corpus):
    command = ["compare", "tagger", corpus, "--folds", 2, "--json", *QUICK]
    induced = json.loads(onoma(*command, "--features", "paper", "--types", "PER", "--report", "out").stdout)
    assert [(run["pos"], list(run["by_type"])) for run in induced["runs"]] == [("induced", ["PER"])]
    assert "paper (induced classes)" in Path("out/index.html").read_text("utf-8")
    write_corpus(corpus, columns=(0, 1, 2))
    runs = json.loads(onoma(*command).stdout)["runs"]
    assert [run["pos"] for run in runs] == ["corpus"] * 5 + ["induced"]
    assert all(sum(fold["support"] for fold in run["by_fold"]) == 64 and run["f1"] > 0.9 for run in runs)


def test_a_comparison_resumes_and_never_trains_on_its_test_fold(corpus, monkeypatch):
    fit, seen = Tagger.fit, []

    def interrupted_once(self, training, **keywords):
        seen.append({tuple(sentence.tokens) for sentence in training.sentences})
        if len(seen) == 2:
            raise KeyboardInterrupt
        return fit(self, training, **keywords)

    monkeypatch.setattr(Tagger, "fit", interrupted_once)
    command = ["compare", "tagger", corpus, "--folds", 2, "--features", "words", *QUICK]
    assert onoma(*command).exit_code == 130
    resumed = onoma(*command)
    assert "earlier run: 1." in resumed.stderr
    assert len(seen) == 3
    assert seen[0].isdisjoint(seen[2])
    assert resumed.stdout == onoma(*command).stdout
