"""Which format a file name stands for."""

from pathlib import Path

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
