"""A seeded sample of each language of a resource, and the key that holds its types."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import polars as pl

from onoma.errors import InputError
from onoma.formats.output import atomic_output

KEY_FILE = "key.json"


@dataclass(frozen=True)
class Case:
    name: str
    lang: str
    types: list[str]


@dataclass(frozen=True)
class Sample:
    types: list[str]
    """All those of the resource, so that the list tells nothing about the sample."""
    cases: dict[str, Case]
    """By id, in random order."""

    def save(self, folder: Path) -> None:
        with atomic_output(folder / KEY_FILE) as stream:
            stream.write(json.dumps(asdict(self), ensure_ascii=False, indent=1).encode())

    @classmethod
    def load(cls, folder: Path) -> "Sample":
        path = folder / KEY_FILE
        if not path.exists():
            raise InputError(f"{folder} has no {KEY_FILE}: give the folder that onoma audit draw made")
        with suppress(ValueError, KeyError, TypeError, AttributeError, RecursionError):
            key = json.loads(path.read_bytes())
            sample = cls(key["types"], {case_id: Case(**case) for case_id, case in key["cases"].items()})
            if sample._is_sound():
                return sample
        raise InputError(f"{path} is damaged: draw again with the same seed")

    def _is_sound(self) -> bool:
        cases = self.cases.values()
        lists = [self.types, *(texts for case in cases for texts in ([case.name, case.lang], case.types))]
        return bool(cases) and all(
            isinstance(texts, list) and set(map(type, texts)) == {str} for texts in lists
        )


def draw_sample(
    frames: Iterable[pl.DataFrame], size: int, seed: int, languages: Sequence[str] = ()
) -> Sample:
    """The distinct names with the lowest hashes, so neither the order of rows nor other languages matter."""
    wanted = [language.lower() for language in languages]
    types: set[str] = set()
    kept = pl.DataFrame(schema=dict.fromkeys(("name", "type", "lang", "id"), pl.String))
    for rows in frames:
        types.update(rows["type"].unique())
        rows = rows.filter(pl.col("lang").is_in(wanted)) if wanted else rows
        ids = [_case_id(seed, language, name) for language, name in rows.select("lang", "name").iter_rows()]
        kept = pl.concat([kept, rows.with_columns(pl.Series("id", ids, pl.String))])
        kept = kept.filter(pl.col("id").rank("dense").over("lang") <= size).unique()
    if missing := sorted(set(wanted) - set(kept["lang"])):
        raise InputError(f"the resource has no names to sample in {', '.join(missing)}")
    if kept.is_empty():
        raise InputError("the filter leaves no names to sample")
    cases = kept.group_by("id", "name", "lang").agg(pl.col("type").sort()).sort("lang", "id")
    return Sample(sorted(types), {case_id: Case(*case) for case_id, *case in cases.iter_rows()})


def _case_id(seed: int, language: str, name: str) -> str:
    # The letter keeps a spreadsheet from reading it as a number.
    return "n" + hashlib.blake2b(f"{seed}\0{language}\0{name}".encode(), digest_size=8).hexdigest()
