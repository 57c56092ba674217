"""Opening the model that a command is given, with progress while the large model is at work."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TYPE_CHECKING

from onoma.cli.progress import progress
from onoma.running import Report, no_report

if TYPE_CHECKING:
    from onoma.names.classifier import NameClassifier
    from onoma.tagging.tagger import Tagger


def load_classifier(path: str | None, large: bool, threads: int | None = None) -> "NameClassifier":
    from onoma.names.classifier import NameClassifier

    with _progress(large) as report:
        return NameClassifier.load(path, threads=threads, large=large, report=report)


def load_tagger(path: str | None, large: bool, threads: int | None = None) -> "Tagger":
    from onoma.tagging.tagger import Tagger

    with _progress(large) as report:
        return Tagger.load(path, threads=threads, large=large, report=report)


@contextmanager
def waiting(large: bool) -> Iterator[None]:
    """Show that work goes on, if the large model does it."""
    with _progress(large) as report:
        report("Asking the large model", 0, 0)
        yield


def _progress(large: bool) -> AbstractContextManager[Report]:
    return progress() if large else nullcontext(no_report)
