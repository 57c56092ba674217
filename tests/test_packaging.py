"""The wheel that the sdist builds must work alone, away from the checkout."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
PROGRAM = """
import onoma
print(onoma.__file__)
print(onoma.classify(["Siemens AG"])[0].type, onoma.tag("Angela Merkel besuchte Gent.")[0].text)
print(onoma.NameClassifier().fit(["Ada King", "Acme Ltd"], ["PER", "ORG"]).predict(["ADA KING"])[0])
"""


def test_a_wheel_built_from_the_sdist_is_whole(tmp_path):
    subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path, ROOT], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    source, site = ROOT / "src", tmp_path / "site"
    not_shipped = {".pyx", ".pxd", ".h", ".so", ".pyd", ".pyc"}
    wanted = [path for path in source.glob("onoma/**/*") if path.is_file() and path.suffix not in not_shipped]
    assert [path for path in wanted if not (site / path.relative_to(source)).exists()] == []
    assert "License-Expression: MIT AND CC-BY-SA-4.0" in next(site.glob("*/METADATA")).read_text("utf-8")

    options = {"cwd": site, "env": os.environ | {"PYTHONPATH": str(site)}, "text": True}
    output = subprocess.check_output([sys.executable, "-c", PROGRAM], **options)
    assert output.splitlines() == [str(site / "onoma/__init__.py"), "ORG-CO Angela Merkel", "PER"]
