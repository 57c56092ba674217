"""What the components share: batches, errors, and a model that is saved with its pipeline."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Generic, Protocol, Self, TypeVar

from spacy.language import Language
from spacy.tokens import Doc

from onoma.errors import ModelError

_MODEL_FILE = "onoma.model"


class _Saveable(Protocol):
    def save(self, path: Path) -> None: ...


Model = TypeVar("Model", bound=_Saveable)
Answer = TypeVar("Answer")
ErrorHandler = Callable[[str, Any, list[Doc], Exception], Any]


class Component(ABC, Generic[Model, Answer]):
    """A user's own model is copied into a saved pipeline. The shipped one comes with onoma, and is not."""

    def __init__(self, nlp: Language, name: str, model_path: str | None) -> None:
        self.name = name
        self._error_handler: ErrorHandler = nlp.default_error_handler
        # Not opened yet: `spacy.load` passes the path of the original, which may be gone, and then the copy.
        self._path = None if model_path is None else Path(model_path).absolute()
        self._own_model: Model | None = None

    @abstractmethod
    def _load(self, path: Path | None) -> Model:
        """The model at `path`, or the shipped one."""

    @abstractmethod
    def _labels(self) -> Iterable[str]: ...

    @abstractmethod
    def _predict(self, docs: list[Doc]) -> list[Answer]:
        """An answer for each, with none of them changed."""

    @abstractmethod
    def _annotate(self, doc: Doc, answer: Answer) -> None: ...

    def _model(self) -> Model:
        if self._own_model is None and self._path is not None:
            self._own_model = self._load(self._path)
        return self._own_model or self._load(None)

    @property
    def labels(self) -> tuple[str, ...]:
        """For `nlp.pipe_labels` and `nlp.meta`."""
        try:
            return tuple(self._labels())
        except (OSError, ModelError):  # `spacy.load` asks before it passes the copy
            return ()

    def get_error_handler(self) -> ErrorHandler:
        return self._error_handler

    def set_error_handler(self, error_handler: ErrorHandler) -> None:
        self._error_handler = error_handler

    def __call__(self, doc: Doc) -> Doc:
        self._annotate(doc, *self._predict([doc]))
        return doc

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        remaining = iter(docs)
        while batch := list(islice(remaining, batch_size)):
            try:
                answers = self._predict(batch)
            except Exception:  # each is tried alone below, so that a bad one costs no other
                answers = []
            for at, doc in enumerate(batch):
                try:
                    self._annotate(doc, answers[at] if answers else self._predict([doc])[0])
                except Exception as error:
                    self._error_handler(self.name, self, [doc], error)
                else:
                    yield doc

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
