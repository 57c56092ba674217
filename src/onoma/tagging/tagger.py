"""The public face of the taggers."""

import copy
import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, tee
from pathlib import Path
from typing import Any, Literal, Self, overload

from onoma._kernels.numbering import spell_out
from onoma.columns import each_text
from onoma.doc import Span
from onoma.errors import InputError, NotFittedError
from onoma.finders import resolve_overlaps
from onoma.formats.corpora import Corpus
from onoma.formats.model_file import SHIPPED, Contents, load_model, save_model
from onoma.labels import chosen_types
from onoma.large.loading import large_model
from onoma.names.name_list import NameList
from onoma.running import Report, map_lazily, no_report
from onoma.tagging import feature_sets
from onoma.tagging.batch import Tokens
from onoma.tagging.columns import ColumnMaker
from onoma.tagging.crf.design import Design, Settings
from onoma.tagging.crf.training import Run
from onoma.tagging.crfpp import read_templates
from onoma.tagging.encoder import Encoder
from onoma.tagging.gazetteer import COLUMNS as GAZETTEER_COLUMNS
from onoma.tagging.gazetteer import Gazetteer
from onoma.tagging.inputs import Source, as_corpus, given_batches
from onoma.tagging.large_encoder import LargeEncoder, Remembered
from onoma.tagging.model import AnyEncoder, TaggerModel
from onoma.tagging.selection import Selection
from onoma.tagging.spans import batch_tokens, find_spans, weigh_tokens
from onoma.tagging.teaching import teach
from onoma.tagging.training import LARGE_SETTINGS, Recipe, train
from onoma.tagging.type_matching import Marks, Matched, match_types
from onoma.text.sentences import split_sentences
from onoma.text.tokens import Token

KIND = "tagger"


class Tagger:
    """Finds names in text.

    `Tagger.load()` gives the shipped tagger, and `Tagger()` an empty one to `fit`.

    `features` names groups of features, and `template` is a file of CRF++ templates to use in their place.
    `pos` says whether to read the corpus's parts of speech; by default all but the default features do.
    `epochs` is the most passes over the training text, and `threads` limits the cores that it uses.
    With `large`, it also reads the large model's vector for each token.
    """

    model_: TaggerModel

    def __init__(
        self,
        features: str = "default",
        *,
        template: str | Path | None = None,
        pos: bool | None = None,
        epochs: int = Settings.epochs,
        seed: int = 0,
        threads: int | None = None,
        large: bool = False,
    ) -> None:
        self.features = features
        self.template = template
        self.pos = pos
        self.epochs = epochs
        self.seed = seed
        self.threads = threads
        self.large = large
        self._keeps_weights = False
        self._remembered: Remembered = {}  # so that a second run on the same text is quick

    @classmethod
    def load(
        cls,
        path: str | Path | None = None,
        *,
        threads: int | None = None,
        large: bool = False,
        report: Report = no_report,
    ) -> Self:
        """Open the tagger at `path`, or the shipped one.

        With `large`, the large model is downloaded if it is not in the cache, and is asked about what
        the tagger doubts. A tagger that was trained with it always needs it, and has it read every word.
        """
        tagger = load_model(SHIPPED / "tagger.model" if path is None else path, KIND, cls._of)
        tagger.threads, encoder = threads, tagger.model_.encoder
        if isinstance(encoder, LargeEncoder):
            large_model(encoder.adapter, may_download=large, report=report)
            encoder.threads = threads
        elif large:
            large_model(may_download=True, report=report)
            tagger.model_ = tagger.model_.with_cascade(threads)
        tagger.large = tagger.model_.uses_large
        return tagger

    @classmethod
    def _of(cls, contents: Contents) -> Self:
        contents.refuse_unknown("features", "model")
        tagger = cls(str(contents.settings["features"]))
        tagger.model_ = TaggerModel.restore(contents.part("model"))
        tagger._keeps_weights = True
        return tagger

    def save(self, path: str | Path) -> None:
        """Write the tagger to one file, for `load` and `--model`."""
        contents = Contents({"features": self.features})
        contents.add("model", self._fitted().contents())
        save_model(path, KIND, contents)

    def fit(
        self,
        corpus: Source | Mapping[str, Source],
        *,
        dev: Source | None = None,
        recipe: Recipe | None = None,
        report: Report = no_report,
    ) -> Self:
        """Learn from a corpus, or from one for each of several languages. `dev` decides when to stop.

        A tagger that was loaded or taught keeps what it knows: it is taught, in place. A new one starts
        afresh, as does any that is given a `recipe`.
        """
        sources = corpus if isinstance(corpus, Mapping) else {"": corpus}
        if self._keeps_weights and sources and recipe is None:
            self.model_ = self.teach(*sources.values(), dev=dev, report=report).model_
            return self
        corpora = {language: as_corpus(source) for language, source in sources.items()}
        settings = LARGE_SETTINGS if self.large else Settings()
        recipe = recipe or Recipe(replace(settings, epochs=self._checked_epochs()))
        design, maker = self._plan(corpora, recipe.gazetteer)
        dev_corpus = None if dev is None else as_corpus(dev)
        model = TaggerModel(maker, [], self._encoder(recipe, report))
        self.model_ = train(model, corpora, dev_corpus, design, recipe, Run(self.seed, self.threads, report))
        return self

    def teach(
        self,
        corpus: Source,
        *more: Source,
        dev: Source | None = None,
        marks: Marks = (),
        report: Report = no_report,
    ) -> Self:
        """A copy that has also learnt from this text, whose types may be new. This tagger stays as it is.

        A type that a corpus never labels stays as the tagger had it. If the text really has no such names,
        list the type in `marks`, or give "all". If this tagger was loaded with `large`, the copy reads the
        large model's vectors.
        """
        model = self._fitted().for_teaching(self._remembered)
        epochs, taught = self._checked_epochs(), copy.copy(self)
        report("Preparing", 0, 0)
        matched = match_types(model, list(map(as_corpus, (corpus, *more))), marks)
        dev_corpus = None if dev is None else as_corpus(dev)
        run = Run(self.seed, self.threads, report, "Teaching")
        taught.model_ = teach(model, matched, dev_corpus, epochs=epochs, run=run)
        taught._keeps_weights = True
        return taught

    def match_types(self, corpora: Sequence[Corpus], marks: Marks = ()) -> Matched:
        """Tell how `teach` would relate the labels of these corpora to this tagger's types."""
        return match_types(self._fitted(), corpora, marks)

    @property
    def types_(self) -> list[str]:
        """The types of name that it finds."""
        model = self._fitted()
        return sorted({kind for crf in model.crfs for kind in crf.scheme.types}.difference(model.hidden))

    @property
    def person_types_(self) -> list[str]:
        """The taught types, such as JUDGE, that have taken over people's names."""
        return self._fitted().people

    @property
    def levels_(self) -> int:
        """How deep its names may lie within each other."""
        return len(self._fitted().crfs)

    def sentences(self, text: str) -> Iterator[list[Token]]:
        """Cut a text into the sentences and tokens that this tagger reads."""
        return split_sentences(text, splits_items=self._fitted().splits_items)

    def only(self, types: Iterable[str] | None) -> Self:
        """A tagger that leaves out the names of all other types. It shares this one's weights."""
        if types is None:
            return self
        if isinstance(types, str):
            raise TypeError(f"expected a list of types, such as {types.split(',')}")
        model, others = self._fitted(), sorted(set(self.types_).difference(chosen_types(self.types_, types)))
        tagger = copy.copy(self)
        tagger.model_ = replace(model, hidden=model.hidden + others)
        return tagger

    def tag(
        self,
        text: str | None,
        *,
        types: Iterable[str] | None = None,
        min_confidence: float = 0.0,
        name_list: NameList | None = None,
    ) -> list[Span]:
        """The names in one document, by start. An inner name follows its outer one.

        Only those of `types`, fine or coarse, are given, and none under `min_confidence`. The names in
        `name_list` are found wherever they stand and get their listed types.
        """
        if not isinstance(text, str) and isinstance(text, Iterable):
            raise TypeError(f"expected one text, not {type(text).__name__}; for several, use Tagger.tag_many")
        return next(self.tag_many([text], types=types, min_confidence=min_confidence, name_list=name_list))

    def tag_many(
        self,
        texts: Iterable[Any],
        *,
        types: Iterable[str] | None = None,
        min_confidence: float = 0.0,
        name_list: NameList | None = None,
    ) -> Iterator[list[Span]]:
        """What `tag` gives for each text, lazily, and much faster than one call for each."""
        model, texts = self._fitted(), each_text(texts)
        if types is None and not min_confidence and name_list is None:
            return find_spans(model, texts, self._batch_threads())
        ahead, behind = tee(texts)
        selection = Selection(self.types_, types, min_confidence, name_list)
        found = map(
            resolve_overlaps, find_spans(model, ahead, self._batch_threads()), map(selection.listed, behind)
        )
        return (list(filter(selection.keeps, spans)) for spans in found)

    def weigh_tokens(
        self, texts: Iterable[str], types: Sequence[str], least: float
    ) -> Iterator[tuple[list[Span], list[Span]]]:
        """Give each text's names, and each token that is in one of `types` with a probability of `least`."""
        return weigh_tokens(self._fitted(), texts, types, least, self._batch_threads())

    @overload
    def tag_tokens(
        self,
        sentences: Iterable[Sequence[str]],
        *,
        documents: Iterable[Any] | None = None,
        pos: Iterable[Sequence[str] | None] | None = None,
        columns: Iterable[Sequence[Sequence[str]] | None] | None = None,
        inner: Literal[False] = False,
    ) -> list[list[str]]: ...

    @overload
    def tag_tokens(
        self,
        sentences: Iterable[Sequence[str]],
        *,
        documents: Iterable[Any] | None = None,
        pos: Iterable[Sequence[str] | None] | None = None,
        columns: Iterable[Sequence[Sequence[str]] | None] | None = None,
        inner: Literal[True],
    ) -> list[list[list[str]]]: ...

    def tag_tokens(
        self,
        sentences: Iterable[Sequence[str]],
        *,
        documents: Iterable[Any] | None = None,
        pos: Iterable[Sequence[str] | None] | None = None,
        columns: Iterable[Sequence[Sequence[str]] | None] | None = None,
        inner: bool = False,
    ) -> list[Any]:
        """A tag for each token of each sentence: B-PER opens a person's name, I-PER goes on, O is no name.

        Each keyword but `inner` has an item for each sentence.
        Neighbours with the same value in `documents` are one document; otherwise each sentence stands alone.
        `columns` has a sentence's columns for CRF++ templates, the tokens included. With `inner`, a sentence
        gets a list of tags for each level, the outer one first.
        """
        model = self._fitted()
        batches = given_batches(sentences, documents, pos, columns, batch_tokens(model))

        def tag_batch(tokens: Tokens) -> list[Any]:
            levels = model.levels(tokens, inner=inner, with_confidence=False)[1]
            tags = [spell_out(level.scheme.tags.tolist(), level.labels, tokens.lengths) for level in levels]
            return list(map(list, zip(*tags, strict=True))) if inner else tags[0]

        return list(chain.from_iterable(map_lazily(tag_batch, batches, self._batch_threads())))

    def tag_corpus(self, corpus: Corpus) -> list[list[list[str]]]:
        """Each sentence's levels of tags, from all that the corpus has besides its own tags."""
        sentences = corpus.sentences
        return self.tag_tokens(
            [sentence.tokens for sentence in sentences],
            documents=[number for number, document in enumerate(corpus.documents()) for _ in document],
            pos=[sentence.pos for sentence in sentences],
            columns=[sentence.columns for sentence in sentences],
            inner=True,
        )

    def _plan(self, corpora: Mapping[str, Corpus], gazetteer: Gazetteer | None) -> tuple[Design, ColumnMaker]:
        sentences = [sentence for corpus in corpora.values() for sentence in corpus.sentences]
        if self.template is not None:
            if self.features != "default":
                raise InputError("a template takes the place of the features: give one or the other")
            width = min((len(sentence.columns or [sentence.tokens]) for sentence in sentences), default=1)
            return read_templates(self.template, width), ColumnMaker()
        groups = feature_sets.groups_of(self.features)
        is_wanted = self.pos or groups != feature_sets.groups_of("default")
        reads_pos = Corpus(sentences).reads_pos(self.pos) and is_wanted
        tags = sorted({tag for sentence in sentences for tag in sentence.pos or ()}) if reads_pos else []
        if reads_pos and "core" in groups:
            groups = feature_sets.groups_of(f"{self.features},words")  # which has the templates for PoS
        design = feature_sets.design(groups, by_language=len(corpora) > 1)
        needs_gazetteer = self._uses_encoder() or not GAZETTEER_COLUMNS.isdisjoint(design.columns)
        return design, ColumnMaker((gazetteer or shipped_gazetteer()) if needs_gazetteer else None, tags)

    def _encoder(self, recipe: Recipe, report: Report) -> AnyEncoder | None:
        small = (recipe.encoder or shipped_encoder()) if self._uses_encoder() else None
        if not self.large:
            return small
        adapter = large_model(may_download=True, report=report).adapter
        return LargeEncoder(adapter, small, self.threads, self._remembered)

    def _batch_threads(self) -> int | None:
        """Give the threads for batches. The large model shares out each batch among them itself."""
        return 1 if self._fitted().uses_large else self.threads

    def _checked_epochs(self) -> int:
        if self.epochs < 1:
            raise InputError(f"epochs is {self.epochs}: it must be 1 or more")
        return self.epochs

    def _uses_encoder(self) -> bool:
        return self.template is None and "encoder" in feature_sets.groups_of(self.features)

    def _fitted(self) -> TaggerModel:
        if not hasattr(self, "model_"):
            raise NotFittedError("this tagger has no model: call fit, or use Tagger.load()")
        return self.model_


def shipped_tagger(large: bool = False) -> Tagger:
    return _shipped_tagger(bool(large))


@functools.cache
def _shipped_tagger(large: bool) -> Tagger:
    return Tagger.load(large=large)


def chosen_tagger(model: Tagger | str | Path | None, large: bool) -> Tagger | None:
    """Give the tagger that a function's arguments ask for. None is the shipped one, without `large`."""
    if isinstance(model, str | Path):
        return Tagger.load(model, large=large)
    if large and model is not None and not model.large:
        raise InputError(
            "this tagger was loaded without the large model", "use Tagger.load(path, large=True)"
        )
    return model or (shipped_tagger(large) if large else None)


@functools.cache
def _shipped_parts() -> tuple[Gazetteer, Encoder]:
    """What other taggers take from the shipped one, read in one pass over its file."""

    def restore(contents: Contents) -> tuple[Gazetteer, Encoder]:
        model = contents.part("model")
        return Gazetteer.restore(model.part("columns").part("knowledge")), Encoder(model.part("encoder"))

    return load_model(SHIPPED / "tagger.model", KIND, restore)


def shipped_gazetteer() -> Gazetteer:
    return _shipped_parts()[0]


def shipped_encoder() -> Encoder:
    return _shipped_parts()[1]
