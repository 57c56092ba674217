"""Imported only by a program that has scikit-learn loaded already."""

from sklearn import exceptions

from onoma import errors


class NotFittedError(errors.NotFittedError, exceptions.NotFittedError):  # type: ignore[misc]
    pass
