"""The errors that onoma raises on purpose. Each message is one line that a user can act on."""


class OnomaError(Exception):
    """The base of onoma's errors. The command line prints them without a traceback, with status 1."""


class InputError(OnomaError, ValueError):
    """A file or a value cannot be used."""


class EncodingError(InputError):
    """Bytes are not text in the encoding that was tried. A caller with another remedy keeps `problem`."""

    def __init__(self, problem: str, remedy: str) -> None:
        super().__init__(problem, remedy)
        self.problem = problem

    def __str__(self) -> str:
        return "; ".join(self.args)


class MissingColumnError(InputError):
    """A table lacks a column that it must have."""


class InputWarning(UserWarning):
    """Part of the input was left out, and the rest was used."""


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

    def __str__(self) -> str:
        return (
            f"this tagger needs the large model, but {self.args[0]} is missing or damaged: give --large, or "
            "large=True in Python, to download it"
        )
