import importlib
import pickle
import threading
import warnings

import click
import pytest
from click.testing import CliRunner

from onoma import errors
from onoma.cli.main import main
from onoma.errors import InputError, InputWarning, Option, Problem, Remedy, SkippedFileWarning

for module in ("harvest.scan", "names.papers", "names.sklearn_errors"):
    importlib.import_module(f"onoma.{module}")


def with_subclasses(kind):
    return {kind}.union(*map(with_subclasses, kind.__subclasses__()))


@pytest.fixture
def run_as(monkeypatch):
    """Gives a function that runs a command line, with some work in the place of the command's own."""

    def run(line, work):
        command = main
        for word in line.split():
            if isinstance(command, click.Group):
                command = command.get_command(None, word)
        monkeypatch.setattr(command, "callback", lambda **_: work())
        return CliRunner().invoke(main, line.split(), catch_exceptions=False)

    return run


@pytest.mark.parametrize("kind", sorted(with_subclasses(Problem), key=repr), ids=lambda kind: kind.__name__)
def test_every_error_and_warning_survives_pickling(kind):
    arguments = ("a {cause}", Remedy("{} or {}", Option("sheet"), Option("header_row", 2)), "or else")
    problem = kind("PDF", "pdf") if kind is errors.MissingExtraError else kind(*arguments)
    problem.add_note("in a worker")
    copy = pickle.loads(pickle.dumps(problem))
    assert (type(copy), str(copy), copy.cause) == (kind, str(problem), problem.cause)
    assert (copy.args[0], copy.__notes__) == (problem.cause, ["in a worker"])
    assert copy.worded(repr) == problem.worded(repr)


@pytest.mark.parametrize(
    ("line", "option", "instruction"),
    [
        ("classify", Option("header_row", 1), "give --header-row 1"),
        ("classify", Option("no_header", True), "give --no-header"),
        ("classify", Option("sheet"), "give --sheet"),
        ("classify", Option("sheet", None), "leave out --sheet"),
        ("classify", Option("sheet", "May 2024"), "give --sheet 'May 2024'"),
        ("classify", Option("separator", "\t"), "give --separator tab"),
        ("classify", Option("separator", ";"), "give --separator ';'"),
        ("classify", Option("columns"), "give --column"),
        ("classify", Option("output"), "give -o"),
        ("classify", Option("output_format", "csv"), "give --format csv"),
        ("classify", Option("name_list"), "give --names"),
        ("classify", Option("model"), "give --model"),
        ("classify", Option("types", ["PER", "ORG"]), "give --types PER,ORG"),
        ("train tagger -o m", Option("relabel", {"A": "", "B": "C"}), "give --map A=,B=C"),
        ("train tagger -o m", Option("pos", False), "give --no-pos"),
        ("train tagger -o m", Option("sheet"), None),
        ("train names a -o m", Option("sheet"), "give --sheet"),
    ],
)
def test_a_remedy_names_a_flag_of_the_running_command_or_is_left_out(run_as, line, option, instruction):
    def fail():
        raise InputError("wrong", Remedy("{}", option))

    result = run_as(line, fail)
    expected = f"Error: wrong; {instruction}\n" if instruction else "Error: wrong\n"
    assert (result.exit_code, result.stderr) == (1, expected)


def test_bad_usage_names_flags(run_as):
    def fail():
        raise errors.OptionError("wrong", Remedy("{}", Option("sheet", None)))

    result = run_as("classify", fail)
    assert (result.exit_code, result.stderr) == (2, "Error: wrong; leave out --sheet\n")


def test_each_warning_is_shown_every_time_from_any_thread(run_as):
    class OwnWarning(InputWarning):
        pass

    def warn():
        for kind in (InputWarning, InputWarning, OwnWarning, SkippedFileWarning):
            warnings.warn(kind("odd", Remedy("{}", Option("encoding"))), stacklevel=1)

    def warn_in_a_thread():
        (thread := threading.Thread(target=warn)).start()
        thread.join()

    for work in (warn, warn_in_a_thread):
        lines = run_as("classify", work).stderr.splitlines()
        assert lines == ["odd; give --encoding"] * 3 + ["Error: odd; give --encoding"]
