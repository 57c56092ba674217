"""What the components share: batches, and a model that is saved with its pipeline."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Generic, Protocol, Self, TypeVar

from spacy.tokens import Doc

_MODEL_FILE = "onoma.model"


class _Saveable(Protocol):
    def save(self, path: Path) -> None: ...


Model = TypeVar("Model", bound=_Saveable)


class Component(ABC, Generic[Model]):
    """A user's own model is copied into a saved pipeline. The shipped one comes with onoma, and is not."""

    def __init__(self, model_path: str | None) -> None:
        # Not opened yet: `spacy.load` passes the path of the original, which may be gone, and then the copy.
        self._path = None if model_path is None else Path(model_path).absolute()
        self._own_model: Model | None = None

    @abstractmethod
    def _load(self, path: Path | None) -> Model:
        """The model at `path`, or the shipped one."""

    @abstractmethod
    def _annotate(self, docs: list[Doc]) -> None: ...

    def _model(self) -> Model:
        # No property: spaCy probes a component's attributes before it passes the copy.
        if self._own_model is None and self._path is not None:
            self._own_model = self._load(self._path)
        return self._own_model or self._load(None)

    def __call__(self, doc: Doc) -> Doc:
        self._annotate([doc])
        return doc

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        remaining = iter(docs)
        while batch := list(islice(remaining, batch_size)):
            self._annotate(batch)
            yield from batch

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        file = Path(path, _MODEL_FILE)
        file.parent.mkdir(parents=True, exist_ok=True)
        if self._path is None:
            file.unlink(missing_ok=True)
        else:
            self._model().save(file)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        file = Path(path, _MODEL_FILE)
        if file.exists():
            self._path, self._own_model = file, self._load(file)
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        with TemporaryDirectory() as folder:
            self.to_disk(folder)
            return b"" if self._path is None else Path(folder, _MODEL_FILE).read_bytes()

    def from_bytes(self, saved: bytes, *, exclude: Iterable[str] = ()) -> Self:
        if saved:
            with TemporaryDirectory() as folder:
                Path(folder, _MODEL_FILE).write_bytes(saved)
                self.from_disk(folder)
        return self

    def __getstate__(self) -> tuple[dict[str, Any], bytes]:
        """For `n_process` where processes are spawned, which the kernels' objects cannot cross."""
        return vars(self) | {"_own_model": None}, self.to_bytes()

    def __setstate__(self, state: tuple[dict[str, Any], bytes]) -> None:
        vars(self).update(state[0])
        self.from_bytes(state[1])
