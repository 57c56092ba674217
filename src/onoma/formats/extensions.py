"""Which format a file name stands for."""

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


def is_named_as_table(path: str | Path) -> bool:
    return extension(path) in (*FORMAT_OF_INPUT, *OTHER_SPREADSHEETS)


def is_gzip(path: str | Path) -> bool:
    return Path(path).suffix.lower() == ".gz"


def extension(path: str | Path) -> str:
    """The extension in lower case, looking past ".gz"."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def choose_format(output: str | Path | None, requested: str | None) -> str:
    """Choose the format of a result about documents, by the output's extension. By default it is "text"."""
    known = {".conll": "conll", ".html": "html", ".htm": "html"} | FORMAT_OF_EXTENSION
    if (suffix := extension(output or "")) in known and requested not in (None, known[suffix]):
        raise OptionError(f"{output} is named as {known[suffix]}, but the format is {requested}")
    if suffix not in (*known, ".txt", "") and requested is None:
        cause = f"{output}: end the name in one of .txt, {', '.join(known)}"
        raise OptionError(cause, Remedy("or {}", Option("output_format")))
    return known.get(suffix, requested or "text")
