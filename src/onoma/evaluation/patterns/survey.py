"""Mining a corpus as training does, and turning the hashes that it finds back into words."""

from collections import Counter, defaultdict
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from onoma.evaluation.patterns.validation import Agreement, Clustering, cluster_patterns
from onoma.formats.corpora import Corpus
from onoma.tagging.columns import ColumnMaker
from onoma.tagging.patterns import FEWEST, KINDS, Kind, contexts
from onoma.tagging.training import outer_names
from onoma.tagging.word_classes import induce_classes

CLUSTERS = 6
CLUSTERINGS = 10
_EXAMPLES = 6


@dataclass(frozen=True)
class Pattern:
    parts: list[str]
    count: int
    """At names."""
    occurrences: int
    """Anywhere."""
    is_frequent: bool
    usual_type: str | None
    cluster: int
    place: tuple[float, float]

    @property
    def text(self) -> str:
        return " ".join(self.parts)


@dataclass(frozen=True)
class Cluster:
    number: int
    size: int
    frequent: int
    name_share: float
    usual_type: str | None
    marks_names: bool


@dataclass(frozen=True)
class Findings:
    """Every pattern of one kind that is common enough to be frequent at names, by its count there."""

    title: str
    patterns: list[Pattern]
    clusters: list[Cluster]
    agreement: Agreement
    kappa_range: tuple[float, float] | None
    """Over several clusterings, since a large cluster near the threshold can fall on either side."""

    def as_dict(self) -> dict[str, Any]:
        rates = {"confirmed": self.agreement.confirmed, "kappa": self.agreement.kappa}
        fields = ("parts", "count", "occurrences", "usual_type", "cluster")
        frequent = [pattern for pattern in self.patterns if pattern.is_frequent]
        return {
            "patterns": [{key: getattr(pattern, key) for key in fields} for pattern in frequent],
            "clusters": list(map(asdict, self.clusters)),
            "agreement": self.agreement._asdict() | rates | {"kappa_range": self.kappa_range},
        }


@dataclass(frozen=True)
class Survey:
    names: int
    tokens: int
    classes: dict[str, list[str]] | None
    """The commonest words of each induced class; None where the corpus's PoS tags are used."""
    kinds: dict[str, Findings]

    def as_dict(self) -> dict[str, Any]:
        return {
            "names": self.names,
            "tokens": self.tokens,
            "pos": "corpus" if self.classes is None else "induced",
            "classes": self.classes,
            "kinds": {name: findings.as_dict() for name, findings in self.kinds.items()},
        }


def survey_patterns(
    corpus: Corpus, *, pos: bool | None = None, fewest: int = FEWEST, clusters: int = CLUSTERS, seed: int = 0
) -> Survey:
    """`pos` says whether to read the corpus's PoS tags; by default they are read if it has them."""
    miner = _Miner(corpus, corpus.reads_pos(pos), seed)
    kinds = {name: miner.findings(kind, fewest, clusters) for name, kind in KINDS.items()}
    return Survey(len(miner.names.types), len(miner.batch), miner.classes, kinds)


class _Miner:
    def __init__(self, corpus: Corpus, has_pos: bool, seed: int) -> None:
        tags = sorted({tag for sentence in corpus.sentences for tag in sentence.pos or ()}) if has_pos else []
        maker, self.seed = ColumnMaker(pos_tags=tags), seed
        tokens, self.names, self.types = outer_names(corpus.sentences)
        self.batch = maker.batch(tokens)
        if not has_pos:
            with threadpool_limits(1, "blas"):  # as in training, so that the classes are the same
                maker = ColumnMaker(classes=induce_classes(self.batch, seed))
        self.pos = maker.pos(self.batch)
        self.pos_names = dict(enumerate(tags, start=1))
        self.classes = None if has_pos else self._name_classes()

    def _name_classes(self) -> dict[str, list[str]]:
        members: defaultdict[int, list[str]] = defaultdict(list)
        words = map(self.batch.words.__getitem__, self.batch.ids.tolist())
        for (number, word), _ in Counter(zip(self.pos.tolist(), words, strict=True)).most_common():
            members[number].append(word)
        self.pos_names = {number: f"c{number}({members[number][0]})" for number in sorted(members)}
        return {name: members[number][:_EXAMPLES] for number, name in self.pos_names.items()}

    def findings(self, kind: Kind, fewest: int, cluster_count: int) -> Findings:
        keys = contexts(self.batch, self.pos, kind)
        _, examples, rows = np.unique(keys, return_index=True, return_inverse=True)
        is_candidate = np.bincount(rows) >= fewest
        outcomes = self._outcomes(kind, np.where(is_candidate, is_candidate.cumsum() - 1, -1)[rows])
        is_frequent = outcomes[:, 1:].sum(axis=1) >= fewest
        usual_share = len(self.names.types) / len(self.batch)
        seeds = range(self.seed, self.seed + CLUSTERINGS)
        clusterings = [cluster_patterns(outcomes, usual_share, cluster_count, seed) for seed in seeds]
        clustering = clusterings[0]
        patterns = [
            Pattern(
                self._pattern_parts(kind, token),
                int(outcomes[at, 1:].sum()),
                int(outcomes[at].sum()),
                bool(is_frequent[at]),
                self._usual_type(outcomes[at]),
                int(clustering.clusters[at]) + 1,
                tuple(clustering.places[at].tolist()),
            )
            for at, token in enumerate(examples[is_candidate].tolist())
        ]
        patterns.sort(key=lambda pattern: (-pattern.count, -pattern.occurrences, pattern.parts))
        agreements = [Agreement.between(is_frequent, run.marks_names[run.clusters]) for run in clusterings]
        kappas = [agreement.kappa for agreement in agreements if agreement.kappa is not None]
        clusters = self._clusters(clustering, outcomes, is_frequent)
        kappa_range = (min(kappas), max(kappas)) if kappas else None
        return Findings(kind.title, patterns, clusters, agreements[0], kappa_range)

    def _outcomes(self, kind: Kind, rows: NDArray[np.intp]) -> NDArray[np.intp]:
        """`rows` has each token's pattern, or -1."""
        columns = np.zeros(len(self.batch), np.intp)
        columns[self.names.lasts if kind.at_end else self.names.firsts] = self.names.types + 1
        outcomes = np.zeros((rows.max() + 1, len(self.types) + 1), np.intp)
        np.add.at(outcomes, (rows[rows >= 0], columns[rows >= 0]), 1)
        return outcomes

    def _clusters(
        self, clustering: Clustering, outcomes: NDArray[np.intp], is_frequent: NDArray[np.bool_]
    ) -> list[Cluster]:
        clusters = []
        for at, marks_names in enumerate(clustering.marks_names.tolist()):
            members = clustering.clusters == at
            pooled = outcomes[members].sum(axis=0)
            sizes = int(members.sum()), int(is_frequent[members].sum())
            share = float(pooled[1:].sum() / pooled.sum())
            clusters.append(Cluster(at + 1, *sizes, share, self._usual_type(pooled), marks_names))
        return clusters

    def _usual_type(self, outcomes: NDArray[np.intp]) -> str | None:
        return self.types[outcomes[1:].argmax()] if outcomes[1:].any() else None

    def _pattern_parts(self, kind: Kind, token: int) -> list[str]:
        parts, sentences = [], self.batch.sentences
        for column, offset in kind.parts:
            at = token + offset
            if not 0 <= at < len(sentences) or sentences[at] != sentences[token]:
                parts.append("<start>" if offset < 0 else "<end>")
            elif column == "pos":
                parts.append(self.pos_names[self.pos[at]])
            else:
                parts.append(self.batch.words[self.batch.ids[at]].lower())
        return parts
