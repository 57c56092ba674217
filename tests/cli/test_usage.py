"""What several commands have in common when they are used wrongly."""

import json
import re
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from onoma.cli import results
from onoma.cli.main import main

NAMES = "name,type\nAnna Berg,PER\nAnna Lind,PER\nJon Holm,PER\nLake Kivu,LOC\nLake Tana,LOC\nLake Chad,LOC\n"


def run(command, stdin=None):
    return CliRunner().invoke(main, command.split(), input=stdin, catch_exceptions=False)


def every_option(command=main):
    if isinstance(command, click.Group):
        for name in command.list_commands(None):
            yield from every_option(command.get_command(None, name))
    yield from ((command, option) for option in command.params if isinstance(option, click.Option))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    Path("a.csv").write_text(NAMES)
    Path("c.conll").write_text("Anna B-PER\nleft O\n\nJon B-PER\ncame O\n")
    assert run("train names a.csv -o m --method cossim").exit_code == 0


def test_no_option_for_a_path_drops_a_repeat():
    for command, option in every_option():
        if re.fullmatch(r"FILE|DIR|TOML|MODEL.*", option.metavar or ""):
            path = "." if option.metavar == "DIR" else "a.csv"
            result = CliRunner().invoke(command, [option.opts[0], path] * 2)
            assert result.exit_code == 2
            assert "takes one path" in result.stderr


def test_default_is_the_shipped_model():
    for command, option in every_option():
        if option.name in ("model_path", "tagger_path"):
            context = command.make_context("onoma", [option.opts[0], "default"], resilient_parsing=True)
            assert context.params[option.name] is None


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("classify -i a.csv c.conll", "one file"),
        ("classify -i a.csv --input-format lines --column name", "--input-format is lines"),
        ("tag -i a.csv --input-format lines --column name", "--input-format is lines"),
        ("evaluate tagger c.conll --types SHIP", "unknown type"),
        ("compare tagger c.conll --types SHIP", "unknown type"),
        ("compare names a.csv --types SHIP", "unknown type"),
    ],
)
def test_bad_usage(command, message):
    result = run(command)
    assert result.exit_code == 2
    assert message in result.stderr


def test_a_file_given_as_a_name_gets_an_answer_and_a_hint():
    result = run("classify a.csv --model m")
    assert "a.csv" in result.stdout
    assert "put -i before it" in result.stderr
    assert run("classify b.csv --model m").stderr == ""


@pytest.mark.parametrize(
    "command",
    [
        "train names a.csv -o n --method cossim",
        "evaluate names a.csv --model m",
        "evaluate names c.conll --model m --scheme fine",
        "compare names a.csv --methods cossim --folds 1",
    ],
)
def test_a_rule_that_matches_no_label_is_reported(command):
    assert "--map does nothing for foo:" in run(f"{command} --map foo=bar,per=PER").stderr


@pytest.mark.parametrize(
    "text", [NAMES, NAMES.replace(",", "\t"), '"Type";"Name"\nPER;Jo\n', '{"name": "Jo", "type": "PER"}\n']
)
def test_a_table_of_names_is_not_a_corpus(text):
    assert "onoma train names" in run("train tagger - -o t", text).stderr


def test_json_keys_match_as_headings_do():
    lines = ['{" Name": "Anna Berg"}', '{"name": "Lake Kivu"}', '{"name": "Lake Tana"}']
    typed = run("classify -i - --input-format jsonl --model m", "\n".join(lines)).stdout.splitlines()
    assert [json.loads(line)["name_type"] for line in typed] == ["PER", "LOC", "LOC"]
    assert typed[0].startswith(lines[0][:-1])


def test_json_keys_on_one_line_stay_apart():
    result = run("classify -i - --input-format jsonl --format csv --model m", '{"Name":"x","name":"y"}')
    assert result.stdout.startswith("Name,name,name_type,name_confidence\nx,y,")


@pytest.mark.parametrize(("size", "shown"), [(300, "1 kB"), (42_000, "42 kB"), (999_999, "1.0 MB")])
def test_a_model_is_sized_in_a_unit_that_suits_it(size, shown, capsys):
    Path("n").write_bytes(bytes(size))
    results.announce_model("n", "")
    assert f"({shown})" in capsys.readouterr().err
