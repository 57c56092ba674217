"""One model in many threads, in forked processes, and after its file has changed."""

import multiprocessing
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from made_up_names import made_up_names

from onoma import NameClassifier, Tagger

pytestmark = pytest.mark.slow

SAVED = Path(__file__).with_name("saved")
NAMES = [f"{name} {number}" for number in range(60) for name in made_up_names()["name"]]
TEXTS = [f"On day {number}, {name} met Angela Merkel in मुंबई." for number, name in enumerate(NAMES[:200])]

FORKING = """
import multiprocessing, onoma

names, types = ["Ada King", "Acme Ltd", "Bo Lin", "Zed Inc"] * 50, ["PER", "ORG"] * 100
sentences = [(["to", "Oslo"], ["O", "B-LOC"])] * 50

def work(job):
    match job:
        case "classify":
            return onoma.classify(names * 50)
        case "tag":
            return onoma.tag("Angela Merkel besuchte Gent.")
        case "fit":
            return onoma.NameClassifier().fit(names, types, dev=(names, types)).classify(names)
        case "fit a tagger":
            return onoma.Tagger("words").fit(sentences).tag("to Oslo")
        case "teach":
            return onoma.NameClassifier.load().teach(["Oslo"], ["PER"]).classify(["Oslo"])
    try:
        onoma.NameClassifier().fit(["Oslo"], ["LOC"])
    except onoma.InputError as error:
        return str(error)

jobs = ["classify", "tag", "fit", "fit a tagger", "teach", "fail"]
expected = list(map(work, jobs))
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map_async(work, jobs).get(timeout=120) == expected and all(expected))
"""
FORKING_WITH_TABLES = """
import multiprocessing, os, pathlib, onoma, pandas, polars

payees = {"name": ["Ada King", "Jordan", "Oslo"] * 500, "type": ["PER", "SHOP", "LOC"] * 500}
frames = {"polars": polars.DataFrame(payees), "pandas": pandas.DataFrame(payees)}
frames["polars"].write_csv("payees.csv")

def work(job):
    match job:
        case "read":
            return onoma.NameList.read("payees.csv").listed
        case "mask":
            onoma.mask_file("payees.csv", output := f"masked-{os.getpid()}.csv", style="numbered")
            return pathlib.Path(output).read_text()
        case "mentions":
            return onoma.mentions(frames["polars"], columns=["name"], passages=1)
        case "mask a frame":
            return onoma.mask(frames["polars"]).rows()
        case "profile":
            return onoma.profile("payees.csv", model=onoma.NameClassifier.load())
        case "file":
            output, listed = pathlib.Path(f"{os.getpid()}.csv"), onoma.NameList({"Oslo": "SHIP"})
            options = {"adapt": True, "review": f"check-{output}", "name_list": listed}
            summary = onoma.classify_file("payees.csv", output, report=lambda *_: None, **options)
            return summary, output.read_text()
    typed = onoma.classify_frame(frames[job], adapt=True, name_list="payees.csv")
    listed = onoma.names_to_review(onoma.classify_frame(frames[job]))
    return typed["name_type"].to_list(), listed["name"].to_list(), onoma.profile(frames[job])

jobs = ["read", "mask", "mentions", "mask a frame", "profile", "file", *frames]
expected = list(map(work, jobs))
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map_async(work, jobs).get(timeout=120) == expected and all(expected))
"""


@pytest.mark.parametrize("file", [None, "taught-1.model", "svm-char-1.model"])
def test_threads_share_a_classifier(file):
    path = file and SAVED / file
    expected, shared = NameClassifier.load(path, threads=1).classify(NAMES), NameClassifier.load(path)
    with ThreadPoolExecutor(16) as pool:  # enough names that the model copies its rows meanwhile
        assert all(answers == expected for answers in pool.map(shared.classify, [NAMES] * 32))


def test_threads_share_a_tagger():
    expected, shared = list(Tagger.load().tag_many(TEXTS)), Tagger.load()
    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(shared.tag, TEXTS)) == expected


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="the system cannot fork")
@pytest.mark.parametrize("program", [FORKING, FORKING_WITH_TABLES], ids=["models", "tables"])
def test_a_forked_process_does_what_its_parent_has_done(program, tmp_path):
    assert subprocess.check_output([sys.executable, "-c", program], text=True, cwd=tmp_path) == "True\n"


def test_a_model_outlives_a_copy_over_its_file(tmp_path):
    path = Path(shutil.copy(SAVED / "names-1.model", tmp_path))
    model = NameClassifier.load(path)
    expected = model.classify(NAMES)
    path.write_bytes(bytes(path.stat().st_size))
    assert model.classify(NAMES) == expected
