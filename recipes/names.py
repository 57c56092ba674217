"""Train the shipped name model: python recipes/names.py SHARED

With `--held-out MODEL` it writes there the model whose accuracy is published, which has seen no dev or test
name. Both are calibrated on the dev names, and neither sees the dev lists.
"""

import argparse
import tomllib
from pathlib import Path

import polars as pl
from licences import read_shippable

from onoma import NameClassifier

MODELS = Path(__file__).parents[1] / "src/onoma/models"
FILES = ("train.parquet", "dev.parquet", "test.parquet", "registry-test.parquet", "extra.parquet")
COLUMNS = ("name", "type", "lang", "entity")

# Many of its titles are the name of a sitter or a place, so it would teach that anything is a work of art.
LEFT_OUT_LIST = "tate_artworks"
# A name's rows are its votes. An encyclopaedia gives it one for each language that has an article.
REGISTRY_VOTES = 4
# Their names are hard, and more like those in users' columns than an encyclopaedia's are.
REGISTRIES = """
    conferences geonames_cities natural_earth openflights openfootball osm_nsi osm_presets partyfacts
    publicbodies reep_football ror
""".split()
WELL_KNOWN_VOTES = 40
MOST_MENTION_VOTES = 50
MOST_DOUBT = 4  # of the teacher, in twentieths
BEARER_POWER = 0.7
FEWEST_USES = 3
MOST_WORD_VOTES = 6
PHRASES = 30_000

WORD = r"[\p{L}\p{M}]+(?:['-][\p{L}\p{M}]+)*"


def read(paths):
    """With all of COLUMNS."""
    empty = pl.DataFrame(schema=dict.fromkeys(COLUMNS, pl.String))
    return pl.concat([empty, *map(read_shippable, paths)], how="diagonal_relaxed")


def repeated(rows, votes):
    return rows.select(pl.all().gather(pl.int_range(pl.len()).repeat_by(votes.ceil().cast(int)).explode()))


def register_names(data):
    return read([data / "lists/train.parquet"]).filter(pl.col("source") != LEFT_OUT_LIST)


def mentions(sentences):
    """What names mean in running text. But for PER, their types are coarse."""
    spans = sentences.select("text", "spans").explode("spans").unnest("spans")
    name = pl.col("text").str.slice(pl.col("start"), pl.col("end") - pl.col("start"))
    sure = spans.filter(pl.col("doubt") <= MOST_DOUBT).select("type", name=name)
    counts = sure.filter(pl.col("name").str.contains(r"\p{L}.")).group_by("name", "type", maintain_order=True)
    return repeated(counts.len(), pl.col("len").clip(upper_bound=MOST_MENTION_VOTES))


def ordinary_text(sentences):
    """The stretches outside any name, with a bar for each word that may be one or cannot be counted."""
    stretches = []
    for text, spans in sentences.select("text", "spans").iter_rows():
        edges = [0, *(span[edge] for span in spans for edge in ("start", "end")), len(text)]
        stretches += [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    return pl.Series("name", stretches).str.replace_all(r"\S*[\p{Lu}\p{Han}\p{Hira}\p{Kana}]\S*", "|")


def word_uses(text):
    """Without the shortest words, which are names and acronyms in other languages."""
    words = text.str.extract_all(WORD).explode().drop_nulls().value_counts(name="uses").sort("name")
    return words.filter(pl.col("name").str.len_chars() > 3)


def words_and_phrases(text, words):
    """Encyclopaedias know most of them only as titles of works."""
    votes = (pl.col("uses") / FEWEST_USES).sqrt().clip(upper_bound=MOST_WORD_VOTES)
    common = repeated(words.filter(pl.col("uses") >= FEWEST_USES), votes)["name"]
    phrases = text.str.extract_all(rf"{WORD}(?: {WORD}){{2,6}}").explode().drop_nulls()
    return pl.DataFrame({"name": pl.concat([common, phrases.shuffle(0).head(PHRASES)])}).with_columns(
        type=pl.lit("OTHER")
    )


def given_names_and_surnames(rows, words):
    """The words of people's names. One has more votes for more bearers, and fewer if it is a common word."""
    part = rf"[\p{{L}}--\p{{Ll}}](?:{WORD})?\.?"  # no particle, or "Joan of Arc" would make Arc a surname
    people = rows.filter(pl.col("type") == "PER", pl.col("name").str.contains(rf"^{part}(?: {part}){{1,2}}$"))
    parts = people["name"].unique().str.split(" ").explode().value_counts(name="bearers").sort("name")
    parts = parts.filter(~pl.col("name").str.contains(r"^\p{Lu}+$|\.|^.$"))
    uses = pl.col("name").str.to_lowercase().replace_strict(words["name"], words["uses"], default=0)
    votes = (pl.col("bearers") / (1 + uses).sqrt()) ** BEARER_POWER
    return repeated(parts, votes).select("name", type=pl.lit("PER"))


def well_known_names():
    listed = tomllib.loads(Path(__file__).with_name("well_known_names.toml").read_text(encoding="utf-8"))
    rows = [
        (name, label)
        for label, text in listed.items()
        for line in text.splitlines()
        for name in line.split(" | ")
    ]
    return pl.DataFrame(rows * WELL_KNOWN_VOTES, ["name", "type"], orient="row")


def is_like(rows):
    """Whether a row is spelt like one of these, or names one of their entities."""
    spelling = (
        pl.col("name").str.normalize("NFKD").str.to_lowercase().str.replace_all(r"[\W\u0300-\u036f]", "")
    )
    is_namesake = spelling.is_in(rows.select(spelling).to_series().implode())
    return is_namesake | pl.col("entity").is_in(rows["entity"].drop_nulls().implode()).fill_null(False)


def training_rows(data, files, held_out):
    """With `is_learnt`, which is false for a name that is only to be remembered."""
    names, registers = read(data / "names" / file for file in files), register_names(data)
    sentences = read_shippable(data / "silver/labelled.parquet")
    mentioned, text = mentions(sentences), ordinary_text(sentences)
    words = word_uses(text)
    people = given_names_and_surnames(pl.concat([names, registers, mentioned], how="diagonal"), words)
    everyday = [mentioned, words_and_phrases(text, words), people, well_known_names()]
    # A lone word's spelling says little, and these are so many that unseen towns would become people.
    everyday = pl.concat(everyday, how="diagonal").with_columns(is_learnt=pl.col("name").str.contains(" "))
    added = pl.concat([registers, everyday], how="diagonal").filter(~is_like(held_out))
    is_registry = pl.col("source").is_in(REGISTRIES).fill_null(False)
    registries, rows = names.filter(is_registry), pl.concat([names, added], how="diagonal")
    # Their namesakes get as many more votes, or the river would outvote the state of Ohio.
    namesakes = rows.filter(~is_registry, is_like(registries)).with_columns(is_learnt=False)
    again = REGISTRY_VOTES - 1
    rows = pl.concat([names, *[registries] * again, added, *[namesakes] * again], how="diagonal")
    return rows.select(*COLUMNS, pl.col("is_learnt").fill_null(True))


def trained(data, *, is_held_out):
    files, held_out = (FILES[:1], FILES[1:4]) if is_held_out else (FILES, ())
    dev = read([data / "names/dev.parquet"])
    unseen = read([data / "lists/dev.parquet", *(data / "names" / file for file in held_out)])
    rows = training_rows(data, files, unseen).with_columns(pl.col("is_learnt") & ~is_like(dev))
    learnt, known = rows.filter("is_learnt"), rows.filter(~pl.col("is_learnt"))
    return NameClassifier().fit(
        learnt["name"],
        learnt["type"],
        langs=learnt["lang"],
        dev=(dev["name"], dev["type"]),
        known=(known["name"], known["type"]),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--held-out", type=Path, metavar="MODEL")
    arguments = parser.parse_args()
    trained(arguments.shared / "data", is_held_out=bool(arguments.held_out)).save(
        arguments.held_out or MODELS / "names.model"
    )
