"""Who is who in `onoma mentions`: python benchmarks/linking.py SHARED [PART...] [--split dev]

people        Of the rows that the tagger takes for people, those that stay so. A row is a person if the
              corpus says so of at least half its mentions.
weights       Fits the weights of src/onoma/entities/people.py, always on the dev splits.
translations  NTREX's news and its translations as one run: the odd articles are dev, and the even ones test.
spellings     Each spelling of the held-out people in a document of its own, with its span given.
pairs         Labelled pairs of names, each pair a run of two documents. These are for reporting only.
listed        People listed in Latin letters, and looked for under their names in other scripts.
"""

from collections import Counter, defaultdict
from itertools import product

import numpy as np
import polars as pl
from inputs import chosen_parts, parser_with_parts
from masking import documents_of
from measuring import print_table

import onoma
from onoma.entities.index import Index
from onoma.entities.linking import Linker, mentions
from onoma.entities.name_words import is_person
from onoma.entities.people import are_people, features
from onoma.pipeline import Run

CORPORA = """
    amma-ml btc-en conll2002-es conll2002-nl doccano-pa factrueval-ru germeval2014-de gum-en ilner-hi ilner-te
    ilner-or ilner-ur indianlegal-en kpwr-pl mahaner-mr multiner-ta nerkor-hu norne-nb parstwiner-fa
    turku-ner-fi uner-ewt-en uner-bosque-pt wnut17-en worldwide-en idnernews-id iahltknesset-he klue-ko gsd-ja
""".split()
LATIN = set("cs de en es fr hu id it nl pl pt tr".split())
MOST_DOCUMENTS = 5000


def text_and_people(document):
    """The text, and the offsets that lie within people's names."""
    text, within = "", set()
    for sentence in document:
        for token, tag in zip(sentence.tokens, sentence.tags[0], strict=True):
            within.update(range(len(text), len(text) + len(token)) if is_person(tag[2:]) else ())
            text += f"{token} "
        text += "\n\n"
    return text, within


def judged_rows(data, split):
    """For each row: its evidence, whether it is a person, and its mentions."""
    for path in filter(None, (data.corpus(name, split) for name in CORPORA)):
        documents = documents_of(onoma.read_corpus(path))[:MOST_DOCUMENTS]
        texts, gold = zip(*map(text_and_people, documents), strict=True)
        index, run, right = Index(1), Run(), Counter()
        index.add(docs := list(onoma.Pipeline(types=["PER"]).pipe(texts, run=run)))
        for doc, within in zip(docs, gold, strict=True):
            for entity in doc.entities:
                right[entity.id] += sum(not within.isdisjoint(range(*span[:2])) for span in entity.spans)
        for entity in index.entities(run.known):
            yield index.evidence(entity, run.known), 2 * right[entity.id] >= entity.mentions, entity.mentions


def people(data, split):
    evidence, is_right, _ = zip(*judged_rows(data, split), strict=True)
    stays, is_right = np.array(are_people(evidence)), np.array(is_right)
    rows = [
        [title, f"{chosen.sum():,}", f"{(chosen & ~stays).sum():,}", f"{1 - stays[chosen].mean():.1%}"]
        for title, chosen in {"People": is_right, "No people": ~is_right}.items()
    ]
    print_table(["The tagger's people", "Rows", "Listed as OTHER", "Share"], rows)


def weights(data, _):
    from sklearn.linear_model import LogisticRegression

    evidence, is_right, _ = zip(*judged_rows(data, "dev"), strict=True)
    print(LogisticRegression(fit_intercept=False).fit(features(evidence), is_right).coef_[0].round(2))


def translations(data, split):
    """A person whom three Latin versions of an article name in full should be in all its other versions."""
    news = pl.read_parquet(data.folder / "data/silver/raw.parquet").filter(
        pl.col("source").str.ends_with(".ntrex"), pl.col("document") % 2 == int(split == "dev")
    )
    articles = news.group_by("lang", "document", maintain_order=True).agg(pl.col("text").str.join("\n"))
    versions, places, full = defaultdict(set), defaultdict(lambda: defaultdict(set)), set()
    docs = onoma.Pipeline(types=["PER"]).pipe(articles["text"].to_list())
    for (lang, article, _), doc in zip(articles.iter_rows(), docs, strict=True):
        versions[article].add(lang)
        for entity in doc.entities:
            places[entity.id][article].add(lang)
            full.update([entity.id] * (" " in entity.name))
    expected = found = joined = stray = 0
    for entity, own in places.items():
        in_latin = {article for article, langs in own.items() if langs & LATIN}
        for article, langs in own.items():
            if entity in full and len(langs & LATIN) >= 3:
                expected += len(versions[article] - LATIN)
                found += len(langs - LATIN)
            if in_latin:
                joined += len(langs - LATIN)
                stray += len(langs - LATIN) * (article not in in_latin)
    print_table(
        [
            "Rows",
            "Versions in other scripts",
            "In the person's row",
            "Joined to a Latin name",
            "Not in its article",
        ],
        [
            [
                f"{len(places):,}",
                f"{expected:,}",
                f"{found / expected:.1%}",
                f"{joined:,}",
                f"{stray / joined:.1%}",
            ]
        ],
    )


def linked(names, kind, **options):
    """The id of each name, as the one span of a document of its own."""
    docs = [onoma.Doc(name, spans=[onoma.Span(0, len(name), name, kind, kind, 0.9)]) for name in names]
    linker = Linker(**options)
    linker.learn(Counter((mention, doc.endings) for doc in docs for _, mention in mentions(doc, doc.spans)))
    return [linker.link(doc, doc.spans)[0].id for doc in docs]


WAYS = {"`mentions`": {}, "Numbered masking": {"for_masking": True}}


def held_out(data, split, kind):
    rows = pl.read_parquet(data.names(split)).filter(
        pl.col("type").str.starts_with(kind), pl.col("name").str.contains(" ")
    )
    return rows.filter(pl.col("entity").n_unique().over("name") == 1).unique("name", maintain_order=True)


def spellings(data, split):
    table = []
    for kind, (title, options) in product(("PER", "ORG"), WAYS.items()):
        rows = held_out(data, split, kind)
        rows = rows.with_columns(row=pl.Series(linked(rows["name"], kind, **options)))
        names, groups, people, parts = map(rows.n_unique, ("name", "row", "entity", ["row", "entity"]))
        missed, wrong = (parts - people) / (names - people), (parts - groups) / (names - groups)
        table.append(
            [kind, title, f"{names:,}", f"{people:,}", f"{missed:.1%}", f"{parts - groups:,}", f"{wrong:.1%}"]
        )
    print_table(
        ["Type", "Job", "Spellings", "Entities", "Joins missed", "Wrong joins", "Of those made"], table
    )


def listed(data, split):
    """Every other person is listed. Each name in another script is a text of its own."""
    rows = held_out(data, split, "PER").with_columns(
        is_latin=pl.col("name").str.contains(r"^\p{Latin}"), is_listed=pl.col("entity").rank("dense") % 2 == 0
    )
    entries = rows.filter("is_latin", "is_listed").unique("entity", keep="first", maintain_order=True)
    labels = {entity: f"P{at}" for at, entity in enumerate(entries["entity"])}
    name_list = onoma.NameList(zip(entries["name"], labels.values(), strict=True))
    native, outcomes = rows.filter(~pl.col("is_latin")), Counter()
    docs = onoma.Pipeline(name_list=name_list).find(native["name"].to_list())
    for entity, doc in zip(native["entity"], docs, strict=True):
        found = {span.type for span in doc.spans if span.type[1:].isdigit()}
        outcomes[entity in labels, found == {labels.get(entity)} if found else None] += 1
    totals = {own: sum(outcomes[own, outcome] for outcome in (True, False, None)) for own in (True, False)}
    print_table(
        ["Names in other scripts", "Count", "Found as the right person", "Taken for another"],
        [
            [
                title,
                f"{totals[own]:,}",
                *(f"{outcomes[own, right] / totals[own]:.1%}" for right in (True, False)),
            ]
            for title, own in {"Of listed people": True, "Of others": False}.items()
        ],
    )


def pairs(data, _):
    bench, companies = (
        pl.read_csv(data.folder / f"data/matching/{name}.tsv.gz", separator="\t", quote_char=None)
        for name in ("opensanctions-name-bench", "company-pairs")
    )
    tasks = {
        "OpenSanctions, people": (bench.filter(pl.col("schema") == "Person"), "PER"),
        "OpenSanctions, bodies": (bench.filter(pl.col("schema") != "Person"), "ORG"),
        "Company pairs": (companies, "ORG"),
    }
    table = []
    for task, (rows, kind) in tasks.items():
        names, same = rows.drop_nulls(["name1", "name2"]).select("name1", "name2").rows(), rows["match"]
        same = same.cast(pl.Boolean).to_numpy()
        for title, options in WAYS.items():
            joined = np.array([len(set(linked(pair, kind, **options))) == 1 for pair in names])
            counts = (f"{joined[chosen].sum():,} of {chosen.sum():,}" for chosen in (same, ~same))
            table.append([task, title, *counts])
    print_table(["Pairs", "Job", "The same, and joined", "Not the same, and joined"], table)


if __name__ == "__main__":
    parser = parser_with_parts(__doc__)
    parser.add_argument("--split", default="test", choices=["dev", "test"])
    arguments = parser.parse_args()
    for part in chosen_parts(parser, arguments, [people, weights, translations, spellings, listed, pairs]):
        part(arguments.data, arguments.split)
