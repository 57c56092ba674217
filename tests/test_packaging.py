"""The README's install command must give an onoma that works alone, away from the checkout."""

import os
import shutil
import sys
import tarfile
from pathlib import Path

import pytest
from manual.pages import ROOT, readme_commands
from manual.shell import succeed

pytestmark = pytest.mark.slow

INSTALL, _ = readme_commands()
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
NOTICES = ["LICENSE", "NOTICE", "LICENSES/Apache-2.0.txt", "LICENSES/EDRDG.txt", "src/onoma/models/LICENSE"]
PROGRAM = """
import onoma
print(onoma.__file__)
print(onoma.classify(["Siemens AG"])[0].type, onoma.tag("Angela Merkel besuchte Gent.")[0].text)
print(onoma.NameClassifier().fit(["Ada King", "Acme Ltd"], ["PER", "ORG"]).predict(["ADA KING"])[0])
"""


@pytest.fixture(scope="module")
def files():
    """What a clone would have, once the work in hand is committed."""
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a clone")
    listed = succeed(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], ROOT)
    return [Path(name) for name in listed.split("\0") if (ROOT / name).is_file()]


@pytest.fixture(scope="module")
def clone(files, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    for path in files:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / path, folder / path)
    return folder


def test_the_install_command_gives_the_whole_package(files, clone, tmp_path):
    # Its `python3` must be the version under test.
    environment = ENVIRONMENT | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    # Optimising the kernels and compiling the dependencies' Python would take most of the time.
    environment |= {"CC": """sh -c 'exec cc "$@" -O0' cc""", "PIP_COMPILE": "0"}
    printed = succeed(["bash", "-c", INSTALL], clone, environment)
    assert printed.splitlines()[-2].split()[:3] == ["Siemens", "AG", "ORG-CO"]

    (site,) = clone.glob(".venv/lib/*/site-packages")
    sources = [path.relative_to("src") for path in files if path.is_relative_to("src")]
    wanted = [path for path in sources if path.suffix not in (".pyx", ".pxd", ".h")]
    assert [path for path in wanted if not (site / path).exists()] == []
    (metadata,) = site.glob("onoma-*.dist-info")
    assert "License-Expression: MIT AND CC-BY-SA-4.0 AND " in (metadata / "METADATA").read_text("utf-8")
    for notice in NOTICES:
        assert (metadata / "licenses" / notice).read_bytes() == (ROOT / notice).read_bytes()
    # NOTICE leaves the credits to the cards.
    models = (site / "onoma/models").glob("*.model")
    assert [model.name for model in models if not model.with_suffix(".md").exists()] == []

    printed = succeed([clone / ".venv/bin/python", "-c", PROGRAM], tmp_path, environment)
    assert printed.splitlines() == [str(site / "onoma/__init__.py"), "ORG-CO Angela Merkel", "PER"]


def test_the_smoke_test_of_the_wheels_passes(tmp_path):
    printed = succeed([sys.executable, ROOT / "tests/smoke.py"], tmp_path)
    assert printed.count(": passed") == 8


def test_the_sdist_has_all_that_a_build_reads(files, clone, tmp_path):
    # An earlier build's list of sources would make up for a gap in MANIFEST.in.
    shutil.rmtree(clone / "src/onoma.egg-info", ignore_errors=True)
    succeed([sys.executable, "-m", "build", "--sdist", "--outdir", tmp_path], clone, ENVIRONMENT)
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as sdist:
        packed = {Path(name.partition("/")[2]) for name in sdist.getnames()}
    wanted = {path for path in files if path.is_relative_to("src")}
    assert (
        wanted.union(map(Path, ["pyproject.toml", "setup.py", "README.md", *NOTICES, "tests/smoke.py"]))
        - packed
        == set()
    )
