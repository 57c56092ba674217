import json
import pickle
import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.numpy import load_file, save_file

from onoma import DamagedModelError, ModelError, ModelTooNewError, NameClassifier, NotAModelError, Tagger
from onoma.formats.model_file import FORMAT_VERSIONS, SHIPPED, load_model, save_model

SAVED = Path(__file__).parents[1] / "saved"
ANSWERS = json.loads((SAVED / "answers.json").read_text("utf-8"))
NAMES, TAGGER = SAVED / "names-1.model", SAVED / "tagger-1.model"


@pytest.mark.parametrize("file", ANSWERS["classify"])
def test_saved_name_models_keep_their_answers(file):
    expected = ANSWERS["classify"][file]
    answers = NameClassifier.load(SAVED / file).classify(expected)
    assert answers == [
        (label, pytest.approx(confidence, abs=1e-4)) for label, confidence in expected.values()
    ]


@pytest.mark.parametrize("file", ANSWERS["tag"])
@pytest.mark.usefixtures("ship_adapter")  # for the tiny base of the large model
def test_saved_taggers_keep_their_answers(file):
    # Another processor may round a few of the large model's bytes the other way.
    tagger, error = (
        (Tagger.load(SAVED / file, large=True), 0.01) if "4" in file else (Tagger.load(SAVED / file), 1e-4)
    )
    for text, expected in ANSWERS["tag"][file].items():
        # A fine type is the answer of the installed name model, and not of the tagger.
        spans = [span._replace(fine_type=None) for span in tagger.tag(text)]
        assert spans == [(*span[:4], None, pytest.approx(span[-1], abs=error)) for span in expected]


@pytest.mark.parametrize(("kind", "command"), [("names", "classify"), ("tagger", "tag")])
def test_there_is_a_saved_file_of_every_format_version(kind, command):
    for version in range(1, FORMAT_VERSIONS[kind] + 1):
        assert f"{kind}-{version}.model" in ANSWERS[command]


def test_a_saved_name_model_keeps_its_numbers():
    assert NameClassifier.load(SAVED / "names-2.model").classes_.tolist() == [-1, 0, 2, 10]


def test_the_safetensors_library_reads_the_same_arrays():
    ours, theirs = load_model(NAMES, "names", lambda contents: contents.arrays), load_file(NAMES)
    assert ours.keys() == theirs.keys()
    assert all(np.array_equal(ours[name], theirs[name]) for name in ours)


def test_the_shipped_models_keep_to_their_sizes():
    assert (SHIPPED / "names.model").stat().st_size <= 40e6
    packed = sum(len(zlib.compress(path.read_bytes(), 1)) for path in SHIPPED.glob("*.model"))
    assert packed + 5e6 < 100 * 2**20  # with the rest of a wheel, which has 4 MB, under PyPI's limit


def test_other_files_are_not_models(tmp_path):
    path = tmp_path / "file"
    save_file({"weights": np.zeros(3)}, path)
    for data in (path.read_bytes(), b"", b"name,type\n" * 20, pickle.dumps({}), TAGGER.read_bytes()):
        path.write_bytes(data)
        with pytest.raises(NotAModelError, match="is not a"):
            NameClassifier.load(path)


def test_a_later_format_is_too_new(tmp_path):
    (tmp_path / "file").write_bytes(NAMES.read_bytes().replace(b'"version":"1"', b'"version":"9"'))
    with pytest.raises(ModelTooNewError, match=r"too new.*upgrade"):
        NameClassifier.load(tmp_path / "file")


def test_each_kind_has_its_own_version(tmp_path, monkeypatch):
    with monkeypatch.context() as later:
        later.setitem(FORMAT_VERSIONS, "tagger", 9)
        NameClassifier.load(NAMES).save(tmp_path / "names")
        Tagger.load(TAGGER).save(tmp_path / "tagger")
    assert "PER" in NameClassifier.load(tmp_path / "names").classes_
    with pytest.raises(ModelTooNewError, match="tagger format 9"):
        Tagger.load(tmp_path / "tagger")
    with pytest.raises(NotAModelError):
        NameClassifier.load(tmp_path / "tagger")


def parts_of(settings, prefix=""):
    yield prefix, settings
    for name, value in settings.items():
        if isinstance(value, dict):
            yield from parts_of(value, f"{prefix}{name}.")


@pytest.mark.parametrize("file", [*ANSWERS["classify"], *ANSWERS["tag"]])
def test_an_unknown_setting_array_or_part_is_too_new_at_any_depth(tmp_path, file):
    kind, load = ("tagger", Tagger.load) if file in ANSWERS["tag"] else ("names", NameClassifier.load)
    contents = load_model(SAVED / file, kind, lambda contents: contents)
    array = np.zeros(1, np.uint8)
    for prefix, settings_of_part in list(parts_of(contents.settings)):
        for place, name, value in (
            (settings_of_part, "novel", 1),
            (settings_of_part, "novel", {}),
            (contents.arrays, f"{prefix}novel", array),
            (contents.arrays, f"{prefix}novel.rows", array),
        ):
            place[name] = value
            save_model(tmp_path / "file", kind, contents)
            del place[name]
            with pytest.raises(ModelTooNewError, match=r"too new.*'novel.*upgrade"):
                load(tmp_path / "file")


def test_an_unknown_method_is_too_new(tmp_path):
    contents = load_model(NAMES, "names", lambda contents: contents)
    contents.settings["method"] = "novel"
    save_model(tmp_path / "file", "names", contents)
    with pytest.raises(ModelTooNewError, match="the method 'novel'"):
        NameClassifier.load(tmp_path / "file")


def test_an_unknown_tagger_column_is_too_new(tmp_path):
    contents = load_model(TAGGER, "tagger", lambda contents: contents)
    contents.settings["model"]["level0"]["states"]["templates"][1][0] = [["novel", 0]]
    save_model(tmp_path / "file", "tagger", contents)
    with pytest.raises(ModelTooNewError, match="the column 'novel'"):
        Tagger.load(tmp_path / "file")


@pytest.mark.parametrize("length", [60, 2000, -1])
def test_a_cut_off_file_is_damaged(tmp_path, length):
    (tmp_path / "file").write_bytes(NAMES.read_bytes()[:length])
    with pytest.raises(DamagedModelError, match=r"damaged.*cut off"):
        NameClassifier.load(tmp_path / "file")


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.integers(0, 900) | st.integers(0, NAMES.stat().st_size - 1), st.integers(0, 7))
def test_any_changed_bit_is_noticed(tmp_path_factory, place, bit):
    data, path = bytearray(NAMES.read_bytes()), tmp_path_factory.mktemp("changed") / "file"
    data[place] ^= 1 << bit
    path.write_bytes(data)
    with pytest.raises(ModelError):
        NameClassifier.load(path)


@pytest.mark.parametrize(
    ("source", "kind", "load"), [(NAMES, "names", NameClassifier.load), (TAGGER, "tagger", Tagger.load)]
)
def test_a_missing_or_misshapen_array_is_damage_even_with_a_right_checksum(tmp_path, source, kind, load):
    for name, array in load_model(source, kind, lambda contents: contents.arrays).items():
        for changed in (
            {},
            {name: array[None]},
            {name: array.astype(np.uint64 if array.dtype != np.uint64 else np.uint8)},
        ):
            contents = load_model(source, kind, lambda contents: contents)
            del contents.arrays[name]
            contents.arrays |= changed
            save_model(tmp_path / "file", kind, contents)
            with pytest.raises(DamagedModelError):
                load(tmp_path / "file")
