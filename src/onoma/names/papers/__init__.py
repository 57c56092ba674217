"""The methods of Chesney et al. (2017) and Jacquet et al. (2019), and their preprocessing.

Importing this package is cheap: SciPy is loaded with a model, and scikit-learn only to train an SVM.
"""

from importlib.util import find_spec

from onoma.errors import InputError, MissingExtraError

PAPER_METHODS = ("cossim", "svm-counts", "svm-token", "svm-char", "nn-char")


class NoTermsError(InputError):
    """No training name is long enough to have a character n-gram."""


def require_libraries(method: str, *, training: bool) -> None:
    libraries = ["scipy", "sklearn"] if training and method.startswith("svm") else ["scipy"]
    if method in PAPER_METHODS and not all(map(find_spec, libraries)):
        raise MissingExtraError(f"the method {method}", "papers")
