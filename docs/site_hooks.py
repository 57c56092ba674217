"""Gives MkDocs each page under its path in the repository.

So the README, the changelog and the model cards are in the site though they lie outside docs/, and the same
links work in both places.
"""

from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

ROOT = Path(__file__).parents[1]
PAGES = ("README.md", "CHANGELOG.md", "CONTRIBUTING.md", "docs/**/*.md", "src/onoma/models/*.md")
ATTACHMENTS = ("docs/*.png", "docs/site.*", "LICENSE", "NOTICE", "src/onoma/models/LICENSE")


def on_files(files: Files, config: MkDocsConfig) -> Files:
    of_theme = [file for file in files if file.src_dir != config.docs_dir]
    paths = [path for pattern in PAGES + ATTACHMENTS for path in sorted(ROOT.glob(pattern))]
    return Files([*of_theme, *(site_file(path, config) for path in paths)])


def site_file(path: Path, config: MkDocsConfig) -> File:
    name = path.relative_to(ROOT).as_posix()
    # A browser would download a file with no extension.
    target = None if path.suffix else f"{name}.txt"
    return File(name, str(ROOT), config.site_dir, config.use_directory_urls, dest_uri=target)
