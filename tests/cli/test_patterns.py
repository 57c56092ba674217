import json
from random import Random

import numpy as np
import pytest
from made_up_corpus import onoma, write_corpus

from onoma.evaluation.patterns.survey import survey_patterns
from onoma.evaluation.patterns.validation import Agreement
from onoma.formats.corpora import Corpus, Sentence
from onoma.tagging.tagger import Tagger

pytestmark = pytest.mark.slow


def test_patterns_are_spelt_out_with_their_counts(tmp_path):
    corpus = write_corpus(tmp_path / "corpus.conll", columns=(0, 1, 2))
    result = json.loads(onoma("patterns", corpus, "--json", "--report", tmp_path).stdout)
    counts = {
        kind: {" ".join(pattern["parts"]): pattern["count"] for pattern in findings["patterns"]}
        for kind, findings in result["kinds"].items()
    }
    assert result["pos"] == "corpus"
    assert counts == {
        "pos_before": {"<start> <start>": 32, "NNP VERB": 32},
        "pos_after": {"VERB NNP": 32, "STOP <end>": 32},
        "word_before": {"<start> NNP": 32, "visited NNP": 16, "joined NNP": 16},
        "word_after": {"NNP .": 32, "NNP visited": 16, "NNP joined": 16},
    }
    assert (tmp_path / "index.html").read_text("utf-8").count("<svg") == 4


def test_induced_classes_are_marked_and_give_the_patterns_that_training_mines(tmp_path):
    corpus = write_corpus(tmp_path / "corpus.conll")
    result = json.loads(onoma("patterns", corpus, "--json").stdout)
    assert result["pos"] == "induced"
    assert any("visited" in words for words in result["classes"].values())
    trained = Tagger("paper", epochs=1, threads=1).fit(corpus).model_.maker.patterns
    assert sum(len(findings["patterns"]) for findings in result["kinds"].values()) == np.count_nonzero(
        trained
    )
    assert "Induced word classes" in onoma("patterns", corpus).stdout


def test_a_corpus_with_no_frequent_pattern_has_no_agreement(tmp_path):
    result = onoma("patterns", "-", "--json", "--report", tmp_path, stdin="Anna\tNNP\tB-PER\nleft\tVERB\tO\n")
    agreement = json.loads(result.stdout)["kinds"]["pos_after"]["agreement"]
    assert agreement["confirmed"] is agreement["kappa"] is None


@pytest.mark.parametrize(("follows_cue", "low", "high"), [(True, 0.9, 1), (False, -1, 0.1)])
def test_agreement_is_low_when_names_ignore_their_context(follows_cue, low, high):
    random, sentences = Random(0), []
    for _ in range(300):
        tokens = random.choices([f"w{n}" for n in range(60)], [1 / (n + 1) for n in range(60)], k=10)
        cues = [before in ("w3", "w5", "w8") for before in ["", *tokens[:-1]]]
        is_name = cues if follows_cue else [random.random() < 0.1 for _ in tokens]
        sentences.append(Sentence(tokens, [["B-PER" if name else "O" for name in is_name]], ["X"] * 10))
    findings = [survey_patterns(Corpus(sentences), seed=seed).kinds["word_before"] for seed in range(10)]
    kappas = [own.agreement.kappa for own in findings]
    assert low <= kappas[0] <= high
    assert findings[0].kappa_range == (min(kappas), max(kappas))


def test_kappa_on_a_worked_example():
    agreement = Agreement(both=20, only_frequency=5, only_clustering=10, neither=15)
    assert (agreement.confirmed, agreement.kappa) == pytest.approx((0.8, 0.4))
