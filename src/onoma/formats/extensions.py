"""Which format a file name stands for."""

from collections.abc import Mapping
from pathlib import Path

from onoma.errors import Option, OptionError, Remedy

FORMAT_OF_EXTENSION = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
}
FORMAT_OF_INPUT = FORMAT_OF_EXTENSION | {".json": "json"}
OTHER_SPREADSHEETS = (".xls", ".xlsb", ".ods", ".numbers")
TEXT_FORMATS = ("csv", "tsv", "jsonl")
_FORMAT_OF_TABLE = FORMAT_OF_EXTENSION | {".txt": "tsv"}
_FORMAT_OF_RESULT = {".txt": "text", ".conll": "conll", ".html": "html", ".htm": "html"} | FORMAT_OF_EXTENSION


def is_named_as_table(path: str | Path) -> bool:
    return extension(path) in (*FORMAT_OF_INPUT, *OTHER_SPREADSHEETS)


def is_gzip(path: str | Path) -> bool:
    return Path(path).suffix.lower() == ".gz"


def extension(path: str | Path) -> str:
    """The extension in lower case, looking past ".gz"."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def choose_format(output: str | Path | None, requested: str | None) -> str:
    """Choose the format of a result about documents. By default it is "text"."""
    return choose_output_format(output, requested, _FORMAT_OF_RESULT) or "text"


def format_by_name(path: str | Path) -> str:
    """Give the format of a table that is written beside the main result, where only its name can choose."""
    try:
        return choose_output_format(path) or "csv"
    except OptionError as error:
        raise OptionError(error.cause) from None


def choose_output_format(
    path: str | Path | None, requested: str | None = None, known: Mapping[str, str] = _FORMAT_OF_TABLE
) -> str | None:
    """Give the format that a file's name or the user asks for, or None if neither does."""
    if path is None or not (suffix := extension(path)):
        return requested
    if suffix == ".txt":  # it goes with any format
        return requested or known[suffix]
    if not (chosen := known.get(suffix, requested)):
        remedy = Remedy("or {}", Option("output_format"))
        raise OptionError(f"{path}: end the name in one of {', '.join(known)}", remedy)
    if requested and chosen != requested:
        remedy = Remedy("rename it, or {}", Option("output_format", None))
        raise OptionError(f"{path} is named as {chosen}, but the format is {requested}", remedy)
    if suffix in known and chosen in ("parquet", "xlsx") and is_gzip(path):
        raise OptionError(f"{path}: {chosen} is compressed already; leave out .gz")
    return chosen
