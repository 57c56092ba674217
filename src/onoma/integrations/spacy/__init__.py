"""The spaCy components `onoma` and `onoma_fine_types`, and the extensions that they set.

spaCy imports this module for every pipeline that anyone creates, so the components are imported on demand.
"""

from typing import TYPE_CHECKING

from onoma.errors import MissingExtraError

try:
    from spacy.language import Language
    from spacy.tokens import Span
except ImportError:
    raise MissingExtraError("A spaCy component", "spacy") from None

if TYPE_CHECKING:
    from onoma.integrations.spacy.finder import NameFinder
    from onoma.integrations.spacy.fine_types import FineTyper

# Registered here, so that a program which only reads a DocBin has them. The prefix keeps others' names free.
_EXTENSIONS = ("onoma_fine_type", "onoma_confidence", "onoma_text", "onoma_value")
for _extension in _EXTENSIONS:
    Span.set_extension(_extension, default=None, force=True)


@Language.factory(
    "onoma",
    assigns=["doc.ents", "doc.spans", "token.ent_iob", "token.ent_type"],
    retokenizes=True,
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def make_finder(
    nlp: Language,
    name: str,
    model: str | None = None,
    types: list[str] | None = None,
    min_confidence: float = 0.0,
    name_list: str | None = None,
    overwrite: bool = False,
    alignment_mode: str = "auto",
    spans_key: str = "onoma",
    names: str | None = None,  # the old name of `name_list`, which saved pipelines have
) -> "NameFinder":
    from onoma.integrations.spacy.finder import NameFinder

    listed = name_list or names
    return NameFinder(nlp, name, model, types, min_confidence, listed, overwrite, alignment_mode, spans_key)


@Language.factory(
    "onoma_fine_types",
    default_config={"model": None, "overwrite": False, "labels": {}},
    requires=["doc.ents"],
    assigns=[f"span._.{extension}" for extension in _EXTENSIONS],
)
def make_fine_typer(
    nlp: Language, name: str, model: str | None, overwrite: bool, labels: dict[str, list[str]]
) -> "FineTyper":
    from onoma.integrations.spacy.fine_types import FineTyper

    return FineTyper(nlp, name, model, overwrite, labels)
