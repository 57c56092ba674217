"""What the manual's prose names must exist: files, headings, commands, options and extras."""

import re
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import click
import pytest
from manual.pages import PAGES, ROOT, code_spans, inline, tokens
from manual.shell import LONG_SCRIPT, check_arguments, check_extras

from onoma.cli.main import main

SPANS = sorted({span for page in PAGES for span in code_spans(page)})
OPTION = r"(?<![\w-])--[a-z][a-z-]*"


def anchors(page):
    """As GitHub makes them from headings."""
    titles = (text.content for tag, text in pairwise(tokens(page)) if tag.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def resolves(link, page):
    target = (ROOT / page).parent / unquote(link.path) if link.path else ROOT / page
    return target.exists() and (not link.fragment or unquote(link.fragment) in anchors(target))


def test_links_resolve():
    links = [
        (urlsplit(token.attrs.get("href") or token.attrs["src"]), page)
        for page in [*PAGES, "CHANGELOG.md", "sample/README.md"]
        for token in inline(page, "link_open", "image")
    ]
    relative = [(link, page) for link, page in links if not link.scheme]
    assert relative
    assert [f"{page}: {link.geturl()}" for link, page in relative if not resolves(link, page)] == []


def options_of(command):
    """With those of its subcommands."""
    own = {name for option in command.params for name in option.opts + option.secondary_opts}
    names = command.list_commands(None) if isinstance(command, click.Group) else []
    return own.union({"--help"}, *(options_of(command.get_command(None, name)) for name in names))


def test_options_exist():
    scripts = [path for folder in ("benchmarks", "recipes", "fuzz") for path in ROOT.glob(f"{folder}/*.py")]
    source = "".join(path.read_text("utf-8") for path in scripts)
    known = options_of(main) | set(re.findall(rf'add_argument\(\s*"({OPTION})"', source))
    ours = [span for span in SPANS if not span.startswith("pip ")]
    named = {option for span in ours for option in re.findall(OPTION, span)}
    assert named
    assert named - known == set()


@pytest.mark.parametrize("span", [span for span in SPANS if span.startswith("onoma ")])
def test_a_command_exists_with_its_options(span):
    command = main
    for word in span.split()[1:]:
        if isinstance(command, click.Group) and not word.startswith("-"):
            command = command.get_command(None, word)
            assert command, f"no command {word}"
    assert set(re.findall(OPTION, span)) <= options_of(command)


@pytest.mark.slow
@pytest.mark.parametrize("span", [span for span in SPANS if re.match(LONG_SCRIPT, span)])
def test_a_script_takes_its_arguments(span):
    check_arguments(span)


@pytest.mark.parametrize("span", [span for span in SPANS if re.match(r"pip install .*\[", span)])
def test_an_extra_exists(span):
    check_extras(span)


def test_files_of_the_repository_exist():
    pattern = r"(?:python )?((?:\.ci|benchmarks|docs|fuzz|recipes|sample|src|tests)/[\w./-]*)"
    paths = [match[1] for span in SPANS if (match := re.match(pattern, span))]
    assert paths
    assert [path for path in paths if not (ROOT / path).exists()] == []
