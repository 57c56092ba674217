"""What must hold for any bytes. A target may refuse its input with an InputError, and with nothing else."""

import functools
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
from fuzz_damage import Choices, damage
from fuzz_seeds import SEEDS

from onoma import InputError, NameClassifier, Tagger, read_corpus
from onoma._kernels.name_learning import Batch
from onoma._kernels.text import Strings
from onoma.formats.model_file import Contents, load_model, save_model
from onoma.formats.tables import open_table, write_table
from onoma.matching.matcher import Matcher
from onoma.matching.model import MatchModel
from onoma.names.classifier import shipped_classifier
from onoma.tagging.crfpp import read_templates
from onoma.tagging.tagger import shipped_tagger
from onoma.text.folding import fold, folding
from onoma.text.tags import spans_to_tags, tags_to_spans

SAVED = sorted((Path(__file__).parents[1] / "tests/saved").glob("*.model"))
_BUILDERS = {"tagger": Tagger._of, "matcher": MatchModel}
_FOLDER = tempfile.TemporaryDirectory()
_trained_shapes = set()
_TEXT = "Anna Berg joined the Bank of Oslo. सचिन मुंबई में हैं। 北京"


def names(data):
    texts, model = _strings(data), shipped_classifier()
    probabilities = model.predict_proba(texts)
    assert np.isin(probabilities.sum(axis=1).round(3), (0, 1)).all()
    assert np.array_equal(probabilities[-1:], model.predict_proba(texts[-1:]))
    assert max(map(len, fold(texts, romanised=True))) <= 256
    table = np.zeros((256, 32), np.float32)
    batch = Batch(folding(), Strings(texts), np.arange(len(texts)), table, 0.2, 0.3, len(data))
    batch.update(batch.pool() + 1, 0.1, 1, len(data) % 2)
    assert np.isfinite(table).all()


def tagger(data):
    texts = _strings(data)
    _check_tagger(shipped_tagger(), texts)
    (tags,) = shipped_tagger().tag_tokens([texts])
    assert tags == spans_to_tags(tags_to_spans(tags), len(texts))


def training(data):
    features = Choices(data).among(["words,shapes,context", "paper", "affixes,first"])
    with suppress(InputError):
        corpus = read_corpus(_file(data[1:]))
        _check_training(Tagger(features, epochs=2, threads=1), corpus)


def templates(data):
    with suppress(InputError):
        design = read_templates(path := _file(data), column_count=2)
        shape = tuple(tuple(template.parts for template in own) for own in (design.states, design.edges))
        if shape not in _trained_shapes:  # training is a hundred times slower than parsing
            _trained_shapes.add(shape)
            _check_training(Tagger(template=path, epochs=1, threads=1), _CORPUS)


def corpora(data):
    with suppress(InputError):
        for sentence in read_corpus(_file(data)).sentences:
            assert sentence.tokens
            for tags in sentence.tags:
                assert tags == spans_to_tags(tags_to_spans(tags), len(sentence.tokens))


def tables(data):
    input_format = Choices(data).among(["csv", "tsv", "jsonl", "lines"])
    output = Path(_FOLDER.name, "table.jsonl")
    with suppress(InputError):
        with open_table(_file(data[1:]), input_format=input_format) as table:
            rows = sum(len(batch.text(0)) for batch in table.batches)
        with open_table(_file(data[1:]), input_format=input_format) as table:
            write_table(table, output)
        assert output.read_bytes().count(b"\n") == rows


def models(data):
    choices, path = Choices(data), Path(_FOLDER.name, "damaged.model")
    kind, sound = choices.among(_sound_models())
    contents = Contents(sound.settings, sound.arrays.copy())
    damage(contents, choices)
    save_model(path, kind, contents)
    if choices.below(8) == 1:  # the header, which is parsed before the checksum is known
        damaged, start = bytearray(path.read_bytes()), choices.below(1000)
        damaged[start : start + choices.below(4)] = data[-3:]
        path.write_bytes(damaged)

    def build(loaded):
        # Each array gets memory of its own, so that the sanitiser sees a read from one into the next.
        apart = Contents(loaded.settings, {name: array.copy() for name, array in loaded.arrays.items()})
        return NameClassifier._of(apart, 1) if kind == "names" else _BUILDERS[kind](apart)

    with suppress(InputError), np.errstate(all="ignore"):
        model = load_model(path, kind, build)
        if kind == "tagger":
            _check_tagger(model, [_TEXT, ""], is_sound=False)
        elif kind == "matcher":
            assert len(Matcher(_TEXT.split(), model=model).match([_TEXT, *_TEXT.split()], top=2)) > 1
        else:
            assert len(model.rank([*_TEXT.split(), _TEXT, "", "12"], top=2).types) == len(_TEXT.split()) + 3


@functools.cache
def _sound_models():
    kinds = [next(filter(path.name.startswith, _BUILDERS), "names") for path in SAVED]
    found = [(kind, load_model(path, kind, lambda own: own)) for kind, path in zip(kinds, SAVED, strict=True)]
    trained = [
        ("tagger", Tagger(template=_file(b"U0:%x[0,0]\nB1:%x[-1,0]\nB\n"), epochs=2).fit(_CORPUS)),
        ("tagger", Tagger("paper", epochs=2).fit({"en": _CORPUS, "no": _CORPUS})),
        ("names", NameClassifier("nn-char").fit(["Anna Berg", "Oslo"], ["PER", "LOC"])),
    ]
    for kind, model in trained:
        model.save(path := Path(_FOLDER.name, "sound.model"))
        found.append((kind, load_model(path, kind, lambda own: own)))
    return found


def _check_tagger(model, texts, is_sound=True):
    for text, spans in zip(texts, model.tag_many(texts), strict=True):
        assert all(span.text and text[span.start : span.end] == span.text for span in spans)
        assert not is_sound or all(0 <= span.confidence <= 1 for span in spans)


def _check_training(model, corpus):
    model.fit(corpus, dev=corpus).save(path := Path(_FOLDER.name, "trained.model"))
    assert Tagger.load(path).tag_corpus(corpus) == model.tag_corpus(corpus)


def _strings(data):
    """Any code points. Some inputs are repeated, to fill the kernels' buffers."""
    choice, data = Choices(data).below(4), data[1:]
    if choice == 3:
        text = data[: len(data) // 2 * 2].decode("utf-16-le", "surrogatepass")
    else:
        text = data.decode(errors="surrogateescape")
    return [part[:20] * 100 if choice == 2 else part for part in text.split("\x1e", 8)]


def _file(data):
    path = Path(_FOLDER.name, "input")
    path.write_bytes(data)
    return path


_CORPUS = read_corpus(_file(SEEDS["corpora"][0]))
TARGETS = {own.__name__: own for own in (names, tagger, training, models, corpora, templates, tables)}
