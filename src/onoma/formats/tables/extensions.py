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
}
TEXT_FORMATS = ("csv", "tsv", "jsonl")


def is_gzip(path: str | Path) -> bool:
    return Path(path).suffix.lower() == ".gz"


def extension(path: str | Path) -> str:
    """The extension in lower case, looking past ".gz"."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix
