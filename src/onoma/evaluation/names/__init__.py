"""How well names are typed: one model on labelled names, or several methods under cross-validation."""

from onoma.evaluation.names.comparison import Experiment, compare_names
from onoma.evaluation.names.evaluation import evaluate_names

__all__ = ["Experiment", "compare_names", "evaluate_names"]
