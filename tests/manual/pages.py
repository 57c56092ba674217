"""The pages of the manual, and the examples, code spans and links in them."""

from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [
    path.relative_to(ROOT).as_posix()
    for pattern in ("README.md", "CONTRIBUTING.md", "docs/**/*.md", "src/onoma/models/*.md")
    for path in sorted(ROOT.glob(pattern))
]


class Block(NamedTuple):
    page: str
    line: int
    """That of the opening fence."""
    kind: str
    text: str


def tokens(page):
    return MarkdownIt().enable("table").parse((ROOT / page).read_text("utf-8"))


def blocks(page):
    """An indented block is one of no kind."""
    found = (token for token in tokens(page) if token.type in ("fence", "code_block"))
    return [Block(page, token.map[0] + 1, token.info, token.content) for token in found]


def example(page, words):
    """The text of the one block that has these words."""
    (text,) = (block.text for block in blocks(page) if words in block.text)
    return text


def inline(page, *kinds):
    return [child for token in tokens(page) for child in token.children or [] if child.type in kinds]


def code_spans(page):
    return [span.content for span in inline(page, "code_inline")]


def lines(text):
    """The lines of a shell script, with those that continue joined."""
    return text.replace("\\\n", "").splitlines()


def readme_commands():
    """The command that installs onoma, and the one that tests it."""
    install, test = lines(example("README.md", ".venv/bin/pytest"))
    return install, test
