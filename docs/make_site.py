"""Show the manual as a site, or build it in build/manual/site: python docs/make_site.py serve|build

Zensical reads one folder, so the pages are copied into one, under their paths in the repository. The same
links then work in both places. Given the repository itself, Zensical hangs on the files of .venv.
"""

import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FILES = ("*.md", "docs/**/*.md", "docs/*.png", "docs/*.css", "src/onoma/models/*.md")
NOTICES = ("LICENSE", "NOTICE", "src/onoma/models/LICENSE")


def gather(folder):
    """Make a Zensical project of the manual in a new folder."""
    for path in (path for pattern in FILES for path in ROOT.glob(pattern)):
        copy = folder / "pages" / path.relative_to(ROOT)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)
    # A browser would download a file with no extension, so each becomes a folder with a page.
    for name in NOTICES:
        page = folder / "pages" / name / "index.md"
        page.parent.mkdir()
        page.write_text(f"# {name}\n\n```text\n{(ROOT / name).read_text('utf-8')}\n```\n", "utf-8")
    shutil.copy(ROOT / "docs/zensical.toml", folder)


if __name__ == "__main__":
    project = ROOT / "build/manual"
    shutil.rmtree(project, ignore_errors=True)
    gather(project)
    sys.exit(subprocess.call([sys.executable, "-m", "zensical", *sys.argv[1:]], cwd=project))
