"""Opening the model that a command is given, with progress while the large model is at work."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from onoma.cli.progress import progress
from onoma.cli.terminal import note
from onoma.formats.cache import cache_folder
from onoma.formats.files import STANDARD_INPUT
from onoma.running import Report, no_report

if TYPE_CHECKING:
    from onoma.names.classifier import NameClassifier
    from onoma.tagging.tagger import Tagger


Model = TypeVar("Model", "NameClassifier", "Tagger")


def load(
    kind: type[Model], path: str | None, large: bool, threads: int | None = None, inputs: Sequence[str] = ()
) -> Model:
    with _loading(large, inputs) as report:
        return kind.load(path, threads=threads, large=large, report=report)


def fetch_large() -> None:
    """Put the large model in the cache, if it is not there."""
    from onoma.large.loading import large_model

    with _loading(True, ()) as report:
        large_model(may_download=True, report=report)


@contextmanager
def waiting(large: bool) -> Iterator[None]:
    """Show that work goes on, if the large model does it."""
    with progress(bar=large, plain_lines=False) as report:
        report("Asking the large model", 0, 0)
        yield


@contextmanager
def _loading(large: bool, inputs: Sequence[str]) -> Iterator[Report]:
    if not large:
        yield no_report
        return
    if len(inputs) == 1 and inputs[0] != STANDARD_INPUT:
        Path(inputs[0]).stat()  # a typing slip should not wait for a download
    stages = set()
    with progress() as show:

        def report(stage: str, done: int, total: int) -> None:
            stages.add(stage)
            show(stage, done, total)

        yield report
    if stages:  # there are none if it was in the cache
        note(f"The large model is now in {cache_folder()}")
