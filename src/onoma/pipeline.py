"""The one way from documents to their names: find, merge, type and link.

`tag`, `mentions` and `mask` are three ways to write its result.
"""

import copy
import pickle
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path
from tempfile import SpooledTemporaryFile

from onoma.doc import Doc, Span
from onoma.entities.known import KnownNames, opinions_on
from onoma.entities.linking import Linker, Mention, mentions
from onoma.errors import OnomaError
from onoma.finders import Finder, resolve_overlaps
from onoma.finding.choice import Choice
from onoma.formats.documents.sources import Documents, UnreadFile, as_docs
from onoma.names.name_list import NameList
from onoma.running import Mapper, Report, collector_paused, core_count, in_steps, no_report
from onoma.tagging.tagger import Tagger, chosen_tagger
from onoma.text.endings import Endings

_Batch = list[Doc | UnreadFile]
_Failures = list[tuple[str, OnomaError | OSError]]
_Work = Callable[[_Batch], tuple[list[Doc], _Failures]]

# In characters. The large model uses all cores in one process, and is slow enough to want frequent progress.
_BATCH_SIZE, _LARGE_BATCH_SIZE, _COST_OF_A_DOC = 300_000, 80_000, 50
_BATCHES_WORTH_PROCESSES = 4
_BATCHES_READ_AHEAD = 32
_TOP_ROWS = 50
_SPOOLED_IN_MEMORY = 64 << 20


class Run:
    """Holds what a pipeline has learnt from the documents so far: their names, and who is who."""

    def __init__(
        self, name_list: NameList | None = None, *, for_masking: bool = False, remembers: bool = True
    ) -> None:
        self.known = KnownNames(for_masking=for_masking)
        self.linker = Linker(name_list, for_masking=for_masking, remembers=remembers)


class Pipeline:
    """Finds the names in documents, and tells who or what each one names.

    `model` is a tagger or its path, and the next three are the options of `Tagger.tag`. `types` may also ask
    for EMAIL, PHONE, USER, ID and ADDRESS; for DATE, TIME, DURATION, MONEY, PERCENT, QUANTITY and CARDINAL,
    whose spans have a `value`; or for "all". Your own `finders` come last, and so overrule the others.

    With `for_masking`, the spans are those that `mask` hides, doubtful words too. A large input is shared
    among other processes, unless you give `finders`; `threads` limits them, and never changes a result.
    """

    def __init__(
        self,
        model: Tagger | str | Path | None = None,
        *,
        types: Iterable[str] | None = None,
        min_confidence: float = 0.0,
        name_list: NameList | None = None,
        finders: Sequence[Finder] = (),
        for_masking: bool = False,
        large: bool = False,
        threads: int | None = None,
    ) -> None:
        tagger = chosen_tagger(model, large)
        if tagger and threads:
            tagger = copy.copy(tagger)
            tagger.threads = threads
        self._choice = Choice(tagger, types, min_confidence, name_list, finders, for_masking)
        is_large = self._choice.tagger.large
        self._batch_size = _LARGE_BATCH_SIZE if is_large else _BATCH_SIZE
        self._processes = 1 if is_large or finders else self._choice.tagger.threads or threads or core_count()

    @property
    def tagger(self) -> Tagger:
        return self._choice.tagger

    @property
    def types(self) -> list[str]:
        """The types that a span may have."""
        return self._choice.wanted.types

    @property
    def gives_values(self) -> bool:
        """Whether it finds dates or amounts."""
        return bool(self._choice.expression_types)

    @property
    def levels(self) -> int:
        """How deep its spans may lie within each other."""
        return self.tagger.levels_ + self._choice.nests

    def hides_listed(self, span: Span) -> bool:
        return self._choice.keeps_given(span)

    def __call__(self, text: str | Doc) -> Doc:
        """Find the spans and the entities of one text."""
        return next(self.pipe([text]))

    def find(self, texts: Iterable[Doc | str | None], *, report: Report = no_report) -> Iterator[Doc]:
        """Give each document with its spans alone, lazily. This is all that `tag` needs, and is quicker."""
        return self._by_batch(partial(_find, self._choice, True), texts, report)

    def pipe(
        self, texts: Iterable[Doc | str | None], *, run: Run | None = None, report: Report = no_report
    ) -> Iterator[Doc]:
        """Give each document with its spans and entities. An entity has one `id` in all of them.

        All are read before the first is given, so that a name in any of them is known in all. An iterator may
        have no end, and is read ten million characters ahead. A `run` carries on from earlier calls.
        """
        docs = as_docs(texts)
        run = run or Run(self._choice.wanted.name_list, for_masking=self._choice.for_masking)
        with self._mapper(self._batches(docs, report)) as (each, batches):
            for first in batches:
                ahead = islice(batches, _BATCHES_READ_AHEAD - 1 if isinstance(docs, Iterator) else None)
                yield from self._linked(chain([first], ahead), docs, run, each, report)

    def pipe_each(self, texts: Iterable[Doc | str | None]) -> Iterator[Doc]:
        """Do as `pipe` does, but take each document for a run of its own."""
        return self._by_batch(partial(_link_each, self._choice), texts, no_report)

    def _by_batch(self, work: _Work, texts: Iterable[Doc | str | None], report: Report) -> Iterator[Doc]:
        docs = as_docs(texts)
        with self._mapper(self._batches(docs, report)) as (each, batches):
            for done, failures in each(work, batches):
                _pass_over(failures, docs)
                yield from done

    def _linked(
        self, batches: Iterable[_Batch], docs: Iterable[Doc], run: Run, each: Mapper, report: Report
    ) -> Iterator[Doc]:
        """Learn the names of all the batches, which wait in a file that has no name, and then link them."""
        with SpooledTemporaryFile(_SPOOLED_IN_MEMORY) as spool:
            names, sizes = Counter[tuple[Mention, Endings]](), []
            for packed, known, own_names, failures in each(
                partial(_survey, self._choice, run.linker.remembers), batches
            ):
                _pass_over(failures, docs)
                sizes.append(spool.write(packed))
                run.known.update(known)
                names.update(own_names)
            with collector_paused():
                run.linker.learn(names)
            spool.seek(0)
            for done, found in enumerate(each(partial(_mentions, run.known), map(spool.read, sizes))):
                report("Linking names", done, len(sizes))
                with collector_paused():
                    linked = [
                        self._choice.with_entities(doc, run.linker.link(doc, spans)) for doc, spans in found
                    ]
                yield from linked

    def _batches(self, docs: Iterable[Doc], report: Report) -> Iterator[_Batch]:
        """Small documents are tagged together, which is several times faster."""
        batch: _Batch = []
        size = 0
        for part in chain(docs.parts() if isinstance(docs, Documents) else docs, [None]):
            if part:
                batch.append(part)
                size += len(part.text) + _COST_OF_A_DOC if isinstance(part, Doc) else part.size()
            # A table's first rows stay together, since they tell what its columns hold.
            opens_table = (
                isinstance(part, Doc)
                and part.kind == "table"
                and part.cells
                and part.cells[0].row < _TOP_ROWS
            )
            if batch and (size >= self._batch_size * (2 if opens_table else 1) or part is None):
                report("Finding names", *in_steps(docs.share_read if isinstance(docs, Documents) else None))
                # Here, and not where the batch goes, since a table's columns outlast it.
                _judge_columns([part for part in batch if isinstance(part, Doc)])
                yield batch
                batch, size = [], 0

    @contextmanager
    def _mapper(self, batches: Iterator[_Batch]) -> Iterator[tuple[Mapper, Iterator[_Batch]]]:
        """Give a `map` that uses other processes if there are enough batches, and those batches again."""
        first = list(islice(batches, _BATCHES_WORTH_PROCESSES if self._processes > 1 else 0))
        with ExitStack() as stack:
            each: Mapper = map
            if len(first) == _BATCHES_WORTH_PROCESSES:
                from onoma.processes import ProcessPool

                each = stack.enter_context(ProcessPool(self._processes)).results
            yield each, chain(first, batches)


def _pass_over(failures: _Failures, docs: Iterable[Doc]) -> None:
    for failure in failures if isinstance(docs, Documents) else ():
        docs.fail(*failure)  # type: ignore[attr-defined]


def _have_tables(docs: Sequence[Doc]) -> bool:
    return any(doc.kind == "table" or not cell.is_label for doc in docs for cell in doc.cells)


def _judge_columns(docs: Sequence[Doc]) -> None:
    if _have_tables(docs):
        from onoma.finding.columns import judge_columns  # which needs Polars

        judge_columns(docs)


@collector_paused()
def _find(choice: Choice, only_wanted: bool, batch: _Batch) -> tuple[list[Doc], _Failures]:
    docs, failures = list[Doc](), _Failures()
    for part in batch:
        if isinstance(part, Doc):
            docs.append(copy.copy(part))
        elif isinstance(doc := part.read(), Doc):
            _judge_columns([doc])
            docs.append(doc)
        else:
            failures.append((part.path, doc))
    for finder in choice.finders(has_cells=_have_tables(docs)):
        for doc, spans in zip(docs, finder.find(docs), strict=True):
            doc.spans = resolve_overlaps(doc.spans, spans)
            if spans and choice.is_users(finder):
                doc.given = resolve_overlaps(list(doc.given), spans)
    choice.keep(docs, only_wanted=only_wanted or choice.for_masking)
    return docs, failures


@collector_paused()
def _survey(
    choice: Choice, counts_names: bool, batch: _Batch
) -> tuple[bytes, KnownNames, Counter[tuple[Mention, Endings]], _Failures]:
    docs, failures = _find(choice, False, batch)
    known = KnownNames(for_masking=choice.for_masking)
    known.learn(docs)
    names = Counter(
        (mention, doc.endings) for doc in docs if counts_names for _, mention in mentions(doc, doc.spans)
    )
    return pickle.dumps(docs), known, names, failures


@collector_paused()
def _mentions(known: KnownNames, packed: bytes) -> list[tuple[Doc, list[Span]]]:
    return [(doc, known.mentions_in(doc)) for doc in pickle.loads(packed)]


@collector_paused()
def _link_each(choice: Choice, batch: _Batch) -> tuple[list[Doc], _Failures]:
    docs, failures = _find(choice, False, batch)
    opinions = opinions_on(docs)
    for doc in docs:
        run = Run(choice.wanted.name_list, for_masking=choice.for_masking)
        run.known.learn([doc], opinions)
        run.linker.learn(Counter((mention, doc.endings) for _, mention in mentions(doc, doc.spans)))
        choice.with_entities(doc, run.linker.link(doc, run.known.mentions_in(doc)))
    return docs, failures
