import tracemalloc

import numpy as np
import pytest
from made_up_corpus import FEATURES, write_corpus

from onoma import InputError, Tagger, read_corpus
from onoma.formats.corpora import Corpus, Sentence
from onoma.tagging import patterns, training
from onoma.tagging.batch import Batch, Tokens
from onoma.tagging.columns import ColumnMaker
from onoma.tagging.crf.design import Settings
from onoma.tagging.languages import learn_languages
from onoma.tagging.training import Recipe
from onoma.tagging.word_classes import induce_classes

UNSEEN = ["Nils", "Vik", "visited", "Bergen", "."]
UNSEEN_TAGS = ["B-PER", "I-PER", "O", "B-LOC", "O"]


@pytest.fixture
def corpus(tmp_path):
    return read_corpus(write_corpus(tmp_path / "train.conll"))


@pytest.fixture
def with_pos(tmp_path):
    return read_corpus(write_corpus(tmp_path / "pos.conll", columns=(0, 1, 2)))


def test_nested_names_are_learnt_saved_and_returned(corpus, tmp_path):
    tagger = Tagger().fit(corpus)
    tagger.save(tmp_path / "model")
    text = "Nils Vik joined Bank of Bergen."
    spans = Tagger.load(tmp_path / "model").tag(text)
    assert spans == tagger.tag(text)
    assert [(span.text, span.type) for span in spans] == [
        ("Nils Vik", "PER"),
        ("Bank of Bergen", "ORG"),
        ("Bergen", "LOC"),
    ]
    assert spans[2].confidence <= spans[1].confidence
    tokens = [["Mei", "Holm", "joined", "Bank", "of", "Oslo"]]
    (levels,) = tagger.tag_tokens(tokens, inner=True)
    assert levels == [tagger.tag_tokens(tokens)[0], ["O"] * 5 + ["B-LOC"]]


def test_the_seed_decides_the_file_and_threads_do_not(corpus, tmp_path):
    files = []
    for settings in ({"threads": 1}, {"threads": 2}, {"seed": 1}):
        Tagger(FEATURES, epochs=3, **settings).fit(corpus).save(tmp_path / "model")
        files.append((tmp_path / "model").read_bytes())
    assert files[0] == files[1] != files[2]


def test_training_stops_early_when_dev_no_longer_gains(corpus):
    done = []
    Tagger(FEATURES, epochs=100).fit(
        corpus, dev=corpus, report=lambda stage, step, total: done.append(step / max(total, 1))
    )
    assert 0 < max(done) < 0.3


@pytest.mark.parametrize("features", ["words", "paper", "paper+knowledge"])
def test_the_papers_features_use_pos_and_guess_it_for_raw_text(with_pos, features):
    tagger = Tagger(features).fit(with_pos)
    assert tagger.tag_tokens([UNSEEN], pos=[["NNP", "NNP", "VERB", "NNP", "STOP"]]) == [UNSEEN_TAGS]
    assert [span.text for span in tagger.tag("Anna Lind visited Pune.")] == ["Anna Lind", "Pune"]


def test_pos_tags_change_the_answer_only_if_they_were_asked_for():
    sentences = [Sentence(["x"], [[tag]], pos=[pos]) for tag, pos in [("B-A", "NOUN"), ("O", "VERB")] * 20]
    for settings, differ in [({"features": "paper"}, True), ({"pos": True}, True), ({}, False)]:
        noun, verb = Tagger(**settings).fit(sentences).tag_tokens([["x"]] * 2, pos=[["NOUN"], ["VERB"]])
        assert (noun != verb) == differ


def test_patterns_fire_on_frequent_contexts_with_no_labels():
    batch = Batch(Tokens.of([tokens.split() for tokens in ["mr x spoke"] * 5 + ["dr y left", "mr z left"]]))
    pos, at_names = np.ones(len(batch), np.uint32), np.arange(1, 18, 3)
    table = patterns.pattern_table(batch, pos, patterns.Names(at_names, at_names, np.zeros(6, np.int32)))
    fired = patterns.pattern_columns(batch, pos, table)
    assert np.flatnonzero(fired["word_before"]).tolist() == [1, 4, 7, 10, 13, 19]
    assert np.flatnonzero(fired["word_after"]).tolist() == [1, 4, 7, 10, 13]


def test_induced_classes_join_words_with_the_same_neighbours():
    batch = Batch(Tokens.of([["the", noun, verb] for noun in ("cat", "dog") for verb in ("ran", "sat")] * 5))
    found = ColumnMaker(classes=induce_classes(batch, 0)).pos(batch)
    classes = dict(zip([batch.words[at] for at in batch.ids], found, strict=True))
    assert classes["cat"] == classes["dog"] != classes["ran"] == classes["sat"] != classes["the"]


def test_a_sentences_language_is_guessed_from_its_words():
    known = Batch(Tokens.of([words.split() for words in ("the cat is in", "de kat is in", "बिल्ली घर में")]))
    table = learn_languages(known, np.arange(3))
    unseen = Batch(Tokens.of([words.split() for words in ("Jan is de baas", "the Boss", "राम में", "?")]))
    found = ColumnMaker(languages=table).columns(unseen, ["language"])["language"]
    assert found[unseen.starts].tolist() == [2, 1, 3, 0]


def test_languages_keep_their_own_habits():
    def corpus_of(article, tag):
        return [
            ([article, article, article, f"X{letter}"], ["O", "O", "O", tag]) for letter in "abcdefghij" * 3
        ]

    tagger = Tagger(FEATURES).fit({"en": corpus_of("the", "B-PER"), "de": corpus_of("der", "O")})
    sentences = [[article, "7", "7", "Xz"] for article in ("the", "der")]
    assert [tags[-1] for tags in tagger.tag_tokens(sentences)] == ["B-PER", "O"]


def test_a_size_limit_is_kept_and_the_useful_features_stay(corpus):
    tagger = Tagger(FEATURES, threads=1).fit(corpus, recipe=Recipe(Settings(size_limit=(60, 400)), 0))
    assert 0 < np.count_nonzero(tagger.model_.crfs[0].states.slots[:, 0]) <= 60
    assert tagger.tag_tokens([UNSEEN]) == [UNSEEN_TAGS]


def test_106_types():
    words, tags = [[chr(0x4E00 + kind)] for kind in range(106)], [[f"B-T-{kind}"] for kind in range(106)]
    assert Tagger("words").fit(list(zip(words, tags, strict=True)) * 5).tag_tokens(words) == tags


@pytest.mark.parametrize(
    ("sentences", "settings", "message"),
    [
        ([], {}, "no names"),
        ([(["a"], ["O"])], {}, "no names"),
        ([(["a", "b"], ["O"])], {}, "sentence 1"),
        ([(["a"], ["PER"])], {}, "not a tag"),
        ([(["a"], ["B-X"])], {"features": "wrods"}, "unknown features 'wrods'"),
        ([(["a"], ["B-X"])], {"pos": True}, "corpus has none"),
        ([(["a"], [f"B-T{n}"]) for n in range(251)], {}, "limit is 250"),
    ],
)
def test_unusable_data_is_refused(sentences, settings, message):
    with pytest.raises(InputError, match=message):
        Tagger(**settings).fit(sentences)


def test_one_sentence_is_enough_to_train_on():
    assert Tagger("paper").fit(Corpus([Sentence(UNSEEN, [UNSEEN_TAGS])])).tag_tokens([UNSEEN]) == [
        UNSEEN_TAGS
    ]


def test_types_that_a_corpus_does_not_mark_are_not_learnt_as_absent(corpus, tmp_path):
    places = read_corpus(write_corpus(tmp_path / "places.conll")).relabel({"PER": "", "ORG": ""})
    for partial, tags in [
        (places.not_marking(["PER", "ORG"]), UNSEEN_TAGS),
        (places, ["O"] * 3 + UNSEEN_TAGS[3:]),
    ]:
        tagger = Tagger(FEATURES, epochs=5).fit(corpus.sentences[:40] + partial.sentences * 3)
        assert tagger.tag_tokens([UNSEEN]) == [tags]


@pytest.mark.parametrize("way", ["fit", "teach"])
def test_a_language_whose_corpus_leaves_a_type_unmarked_does_not_drift_into_it(corpus, way):
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("بتجدرسعفكلمن"), 4)) for _ in range(400)]
    sentences = [random.choice(words, 8).tolist() for _ in range(350)]
    foreign = [Sentence(["قال", *tokens], [["O", "B-PER", *["O"] * 7]]) for tokens in sentences[:300]]
    events = [
        Sentence(["They", "won", word.title(), "Cup"], [["O", "O", "B-CUP", "I-CUP"]])
        for word in "world davis ryder stanley".split()
    ]
    text = [*corpus.sentences, *events * 5, *Corpus(foreign).not_marking(["CUP", "ORG", "LOC"]).sentences]
    tagger = Tagger(FEATURES, epochs=8).fit(text if way == "fit" else corpus)
    tags = (tagger if way == "fit" else tagger.teach(text)).tag_tokens(
        [["They", "won", "Davis", "Cup"], *(["قال", *tokens] for tokens in sentences[300:])]
    )
    assert tags[0] == ["O", "O", "B-CUP", "I-CUP"]
    # A tagger that is taught keeps its own guesses of the types that it had.
    kept = {"ORG", "LOC"} if way == "teach" else set()
    assert {tag[2:] for sentence in tags[1:] for tag in sentence} - kept == {"", "PER"}


def test_a_corpus_of_many_shards_trains_in_the_memory_of_a_few(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "SHARD_TOKENS", 2000)
    monkeypatch.setattr(training, "_SAMPLE_TOKENS", 2000)
    files, peaks, tokens = [], [], sum(len(sentence.tokens) for sentence in corpus.sentences)
    for size, threads in [(20_000, 1), (20_000, 2), (100_000, 1)]:
        larger = Corpus(corpus.sentences * (size // tokens))
        tracemalloc.start()
        tagger = Tagger(FEATURES, epochs=1, threads=threads).fit(larger)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        tagger.save(tmp_path / "model")
        files.append((tmp_path / "model").read_bytes())
        assert tagger.tag_tokens([UNSEEN]) == [UNSEEN_TAGS]
    assert files[0] == files[1]
    assert (peaks[2] - peaks[0]) / 80_000 < 100  # bytes a token; its features' rows alone would take 200


def test_dev_text_calibrates_the_confidences(corpus):
    half_wrong = Corpus(
        corpus.sentences + corpus.relabel({"PER": "LOC", "LOC": "PER", "ORG": "PER"}).sentences
    )
    (span, *_), (sure, *_) = (
        Tagger(FEATURES, epochs=5).fit(corpus, dev=dev).tag("Anna Lind visited Pune.")
        for dev in (half_wrong, None)
    )
    assert 0.35 < span.confidence < 0.65 < sure.confidence
