"""The errors that onoma raises on purpose. Each message is one line that a user can act on.

An error holds its cause and its remedies as data. A remedy may name options, which each front end spells in
its own way: as a keyword in Python, a flag on the command line, or a control on the page.
"""

from collections.abc import Callable
from typing import NamedTuple


class Option(NamedTuple):
    """An option that a remedy asks the user to give, by its name in Python.

    Its `value` is `...` if the user has to choose one, and None if the option is to be left out.
    """

    name: str
    value: object = ...


class Remedy:
    """Says what the user can do. Each `{}` in `words` stands for the instruction to give one of `options`."""

    def __init__(self, words: str, *options: Option) -> None:
        self.words, self.options = words, options

    def worded(self, instruct: "Instruct") -> str | None:
        """Give the words for one front end, or None if it lacks an option."""
        instructions = list(map(instruct, self.options))
        return None if None in instructions else self.words.format(*instructions)


Instruct = Callable[[Option], str | None]
"""Words the instruction to give an option, such as "give --header-row 2". None is for one that is lacking."""

_IN_LAYOUT = ("sheet", "separator", "header_row", "no_header")


def in_python(option: Option) -> str:
    """Word the instruction to give an option as a keyword."""
    if option.value is None:
        return f"leave out {option.name}"
    keyword = f"{option.name}={'...' if option.value is ... else repr(option.value)}"
    if option.name == "encoding":  # the readers of other files take it by itself
        return f"give {keyword} (for a table, in its Layout)"
    return f"give layout=Layout({keyword})" if option.name in _IN_LAYOUT else f"give {keyword}"


class Problem(Exception):
    """An error or a warning, with its `cause` and any `remedies`."""

    def __init__(self, cause: str, *remedies: Remedy | str) -> None:
        super().__init__(cause, *remedies)
        self.cause, self.remedies = cause, remedies

    def worded(self, instruct: Instruct) -> str:
        """Give the message for one front end, without the remedies that it cannot offer."""
        remedies = (own if isinstance(own, str) else own.worded(instruct) for own in self.remedies)
        return "; ".join([self.cause, *filter(None, remedies)])

    def __str__(self) -> str:
        return self.worded(in_python)

    def __reduce__(self) -> tuple[object, ...]:
        """Unpickle without `__init__`, whose arguments in a subclass need not be `args`."""
        return Exception.__new__, (type(self), *self.args), vars(self)


class OnomaError(Problem):
    """The base of onoma's errors. The command line prints them without a traceback, with status 1."""


class InputError(OnomaError, ValueError):
    """A file or a value cannot be used."""


class EncodingError(InputError):
    """Bytes are not text in the encoding that was tried."""


class OptionError(InputError):
    """Options do not go together, or with the input. The command line ends with status 2."""


class MissingColumnError(InputError):
    """A table lacks a column that it must have."""


class InputWarning(Problem, UserWarning):
    """Part of the input was left out, and the rest was used."""


class SkippedFileWarning(InputWarning):
    """One of several files could not be read or copied, and the rest were done."""


class MissingExtraError(OnomaError, ImportError):
    """A feature needs an optional dependency."""

    def __init__(self, feature: str, extra: str) -> None:
        remedy = f'install onoma again with [{extra}] after its path, as in pip install ".[{extra}]"'
        super().__init__(f'{feature} needs the "{extra}" extra: {remedy}')


class DownloadError(OnomaError):
    """The large model's base could not be downloaded."""


class NotFittedError(OnomaError, ValueError, AttributeError):
    """An AttributeError too, so that `hasattr(classifier, "classes_")` works."""


class ModelError(InputError):
    """A model file cannot be used."""


class NotAModelError(ModelError):
    """The file is something else, or a model of another kind."""


class DamagedModelError(ModelError):
    """The file is a model, but cut off or altered."""


class ModelTooNewError(ModelError):
    """A later release of onoma wrote the file."""


class LargeModelMissingError(ModelError):
    """A tagger needs the large model, which is not in the cache and may not be downloaded."""
