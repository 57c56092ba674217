"""Runs the main jobs with an installed onoma and its `serve` extra: python tests/smoke.py

It uses only the standard library and no shell, so that it runs wherever a wheel is installed.
"""

import csv
import json
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import urllib.request
from contextlib import chdir
from pathlib import Path

ONOMA = shutil.which("onoma", path=sysconfig.get_path("scripts"))
NAMES = {"Siemens AG": "ORG-CO", "OKONKWO, ADA N": "PER", "மதுரை": "LOC-GP", "misc. expenses": "OTHER"}
PEOPLE = ["Ada Okonkwo", "Glen Berg", "Lena Ortiz", "Omar Lind", "Maria Schmidt", "John Carter"]
DRUGS = ["aspirin", "ibuprofen", "insulin", "codeine", "heparin", "morphine"]
SENTENCE = "Angela Merkel besuchte Gent."


def onoma(*arguments, given=""):
    done = subprocess.run([ONOMA, *arguments], input=given.encode(), capture_output=True, timeout=600)
    assert done.returncode == 0, f"onoma {' '.join(arguments)}:\n{done.stderr.decode(errors='replace')}"
    return done.stdout.decode()


def check(found, wanted):
    assert found == wanted, f"got {found!a}, not {wanted!a}"


def write_table(path, *rows):
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def cells(table, *headings):
    return [tuple(row[heading] for heading in headings) for row in csv.DictReader(table.splitlines())]


def spans(document):
    return [(span["text"], span["type"]) for span in document["spans"]]


def classify():
    check(dict(cells(onoma("classify", *NAMES, "--format", "csv"), "name", "name_type")), NAMES)
    write_table("zahlungen-ü.csv", ["payee"], *zip(NAMES))
    has_parquet = sysconfig.get_platform() != "win-arm64"
    for typed in ["typed.xlsx", "typed.xlsx"] + ["typed.parquet"] * has_parquet:  # the second replaces a file
        onoma("classify", "-i", "zahlungen-ü.csv", "--column", "payee", "-o", typed)
        again = onoma("classify", "-i", typed, "--column", "payee_type", "--format", "csv")
        check(dict(cells(again, "payee", "payee_type")), NAMES)


def profile():
    write_table("customers.csv", ["id", "customer"], *enumerate(PEOPLE))
    table = onoma("profile", "customers.csv", "--format", "csv")
    check(cells(table, "column", "type"), [("id", "OTHER"), ("customer", "PER")])


def tag():
    found = json.loads(onoma("tag", "-i", "-", "--format", "jsonl", given=SENTENCE))
    check(spans(found), [("Angela Merkel", "PER"), ("Gent", "LOC")])
    # Thai has no spaces, so this loads ICU.
    tokens = onoma("tag", "ฉันกินข้าว", "--format", "conll")
    check(re.findall(r"^([ก-๙]+)\s", tokens, re.MULTILINE), ["ฉัน", "กิน", "ข้าว"])


def write_letters():
    Path("letters/2024").mkdir(parents=True)
    Path("letters/first.txt").write_bytes(b"We met Angela Merkel.\r\nThen Merkel left.\r\n")
    Path("letters/2024/second.html").write_bytes(b"<p>They wrote to <b>Angela Merkel</b>.</p>")


def mentions():
    write_letters()
    table = onoma("mentions", "letters", "--format", "csv")
    check(cells(table, "name", "mentions", "documents"), [("Angela Merkel", "3", "2")])


def mask():
    write_letters()
    onoma("mask", "-i", "letters", "-o", "masked")
    check(Path("masked/first.txt").read_bytes(), b"We met [PER].\r\nThen [PER] left.\r\n")
    check(Path("masked/2024/second.html.txt").read_text("utf-8").strip(), "They wrote to [PER].")


def train_names():
    rows = [(name, "PER") for name in PEOPLE] + [(name, "DRUG") for name in DRUGS]
    write_table("labelled.csv", ["name", "type"], *rows)
    onoma("train", "names", "labelled.csv", "-o", "names.model")
    table = onoma("classify", "LENA ORTIZ", "Insulin", "--model", "names.model", "--format", "csv")
    check(cells(table, "name_type"), [("PER",), ("DRUG",)])


def train_tagger():
    sentences = [f"She\tO\n{verb}\tO\n{drug}\tB-DRUG\n.\tO\n" for drug in DRUGS for verb in ("took", "needs")]
    Path("train.conll").write_text("\n".join(sentences * 5), "utf-8")
    onoma("train", "tagger", "train.conll", "-o", "tagger.model")
    found = json.loads(onoma("tag", "She took warfarin.", "--model", "tagger.model", "--format", "jsonl"))
    check(spans(found), [("warfarin", "DRUG")])


def serve():
    client = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def ask(path, body=None):
        data = body and json.dumps(body).encode()
        request = urllib.request.Request(address[0] + path, data, {"Content-Type": "application/json"})
        with client.open(request, timeout=120) as reply:
            return reply.read().decode()

    # It may outlive its launcher for a moment on Windows, and would hold on to the job's folder.
    options = {"cwd": tempfile.gettempdir(), "stderr": subprocess.PIPE}
    with subprocess.Popen([ONOMA, "serve", "--port", "0"], **options) as server:
        try:
            greeting = server.stderr.readline().decode(errors="replace")
            address = re.search(r"http://127\.0\.0\.1:\d+", greeting)
            assert address, greeting
            assert "<html" in ask("/")
            answers = json.loads(ask("/v1/classify", {"names": list(NAMES)}))["predictions"]
            check([answer["type"] for answer in answers], list(NAMES.values()))
            (document,) = json.loads(ask("/v1/tag", {"texts": [SENTENCE]}))["documents"]
            check(spans(document), [("Angela Merkel", "PER"), ("Gent", "LOC")])
        finally:
            server.terminate()


if __name__ == "__main__":
    assert ONOMA, f"onoma is not installed for {sys.executable}"
    print(f"Python {platform.python_version()} on {platform.system()} {platform.machine()}")
    for job in (classify, profile, tag, mentions, mask, train_names, train_tagger, serve):
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            job()
        print(f"{job.__name__}: passed", flush=True)
