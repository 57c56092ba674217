"""Made-up text of the kinds that the corpora lack: mail, forms, lists, headlines, chat and so on.

It is drawn from the model-written lists in made_up/, whose notation common.toml explains, and from real
names. To read some: python recipes/made_up_text.py SHARED 200
"""

import re
import sys
import tomllib
import unicodedata
from collections import ChainMap
from collections.abc import Iterator, Mapping
from functools import cache, partial
from pathlib import Path
from random import Random

import polars as pl
import regex
from licences import read_shippable

from onoma.text.sentences import split_sentences

Span = tuple[int, int, str]
Lists = Mapping[str, list[str]]

FOLDER = Path(__file__).with_name("made_up")

_BRACES = regex.compile(r"\{((?:[^{}]++|(?R))*)\}")
_CHOICE = regex.compile(r"\|(?:[^{}|]++|(\{(?:[^{}]++|(?1))*\}))*")
_REFERENCE = re.compile(r"(\w+)(?::(\w+))?")
_MARKUP = """
    NAME NAME NAME **NAME** *NAME* _NAME_ __NAME__ `NAME` ~~NAME~~ <b>NAME</b> <i>NAME</i> <em>NAME</em>
    "NAME" [NAME](https://example.org/a) [NAME](mailto:info@example.com) [[NAME]] (NAME) —NAME— “NAME”
""".split()
_NAME = re.compile(r"<(PER|ORG|LOC|PRO|EVT) ([^<>]*)>")
_STAND_INS = str.maketrans("¦⟦⟧⧵", "|{}\\")
_WORD = re.compile(r"(?<![\w'’])\w+")
_SMALL_WORDS = frozenset("a an and as at but by for in of on or the to vs with".split())

_SCRIPTS = {
    "ru": "Cyrillic", "hi": "Devanagari", "mr": "Devanagari", "bn": "Bengali", "ta": "Tamil", "te": "Telugu",
    "ml": "Malayalam", "pa": "Gurmukhi", "zh": "Han", "ja": "Han Hiragana Katakana",
}  # fmt: skip
_REAL_TYPES = {
    "person": "PER", "town": "LOC-GP", "venue": "LOC-FA", "landscape": "LOC-OT", "firm": "ORG-CO",
    "school": "ORG-ER", "body": "ORG-PP", "team": "ORG-SP", "work": "PRO-AR",
    "gadget": "PRO-EL", "vehicle": "PRO-VE", "event": "EVT-OC",
}  # fmt: skip
# Mentions cut from corpora are inflected or lower-cased, and aliases are often not names at all.
_NOISY_SOURCES = "aliases|conll|conferences|fewnerd|holidays|jmnedict|multiconer|nerkor|omw|stockmark"
_TITLED = (
    r"^(Sir|Lord|Lady|Dame|Saint|Sankt|Sint|St|San|Santa|São|Szent|Pope|Papa|Paus|Papst|King|Queen|Princes?s?"
    r"|Prinz|Prins|Emperor|Empress|Dr|Mr|Mrs|Don|DJ|MC|Big|Lil|Little|Young|Master|Swami|Sri|Baron|Archduke)\b"
)
_EVENT_WORD = (
    "Championship|Cup|Festival|Games|Marathon|Open|Grand Prix"  # the rest are mostly prizes and leagues
)
_WIDELY_KNOWN = 400


def made_up_texts(shared: Path, count: int, seed: int = 0) -> Iterator[tuple[str, str, list[Span]]]:
    """Each text with its language and the (start, end, type) of its names, all on the edges of tokens."""
    varieties = read_varieties(shared)
    settings, shares = _read_tables()["kinds"], _read_tables()["shares"]
    weights = {
        (variety, kind): shares[variety]
        * settings[kind]["weight"]
        / sum(settings[k]["weight"] for k in kinds)
        for variety, (_, kinds) in varieties.items()
        for kind in kinds
    }
    random = Random(seed)
    for variety, kind in random.choices(list(weights), list(weights.values()), k=count):
        lists, _ = varieties[variety]
        while True:
            marked = expand(random.choice(lists[kind]), lists, random)
            text, spans = _finish(marked, settings[kind], variety, random)
            if text and _on_token_edges(text, spans):
                yield variety[:2], text, spans
                break


def read_varieties(shared: Path) -> dict[str, tuple[Lists, list[str]]]:
    """For each language, and each romanised one such as hi-Latn, its lists and the kinds of text it has."""
    tables = _read_tables()
    real = _real_names(shared, {variety[:2] for variety in tables["shares"]})
    varieties = {}
    for variety in tables["shares"]:
        # Romanised text borrows the words and names of English, but none of its kinds.
        base = "en" if variety.endswith("-Latn") else variety
        written = ChainMap(tables[variety], tables[base], tables["common"])
        lists = {name: split_list(text) for name, text in written.items()} | real[base]
        own = written if base == variety else tables[variety]
        varieties[variety] = lists, [kind for kind in tables["kinds"] if kind in own]
    return varieties


@cache
def _read_tables() -> dict[str, dict]:
    tables: dict[str, dict] = {}
    for path in sorted(FOLDER.glob("*.toml")):
        for name, table in tomllib.loads(path.read_text("utf-8")).items():
            tables.setdefault(name, {}).update(table)
    return tables


def split_list(text: str) -> list[str]:
    lines = (line.replace(r"\n", "\n").replace(r"\t", "\t") for line in text.splitlines())
    return [choice for line in lines for choice in _choices(line)]


@cache
def _choices(text: str) -> list[str]:
    """The parts between those bars that are in no braces."""
    return [match[0][1:] for match in _CHOICE.finditer("|" + text)]


def expand(template: str, lists: Lists, random: Random) -> str:
    """One text of a template, with its names marked like <PER this>."""

    def draw(match: regex.Match[str]) -> str:
        inside = match[1]
        if inside.startswith("*"):
            return "".join(expand(inside[1:], lists, random) for _ in range(random.randint(2, 4)))
        if reference := _REFERENCE.fullmatch(inside):
            drawn = expand(random.choice(lists[reference[1]] or [""]), lists, random)
            return _FILTERS[reference[2]](drawn) if reference[2] else drawn
        return expand(random.choice(_choices(inside)), lists, random)

    return _BRACES.sub(draw, template) if "{" in template else template


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _title_case(text: str, small_words: frozenset[str] = _SMALL_WORDS) -> str:
    return _WORD.sub(lambda word: word[0] if word[0] in small_words else _capital(word[0]), text)


_FILTERS = {
    "cap": _capital,
    "title": lambda text: _capital(_title_case(text)),
    "upper": str.upper,
    "tag": lambda text: re.sub(r"\W", "", _title_case(text, frozenset())),
    "camel": lambda text: re.sub(r" (\w)", lambda start: start[1].upper(), text),
    "snake": lambda text: text.replace(" ", "_"),
    "kebab": lambda text: text.replace(" ", "-"),
    "slug": lambda text: re.sub("[^a-z0-9]", "", unicodedata.normalize("NFKD", text).lower()),
}


def _finish(marked: str, kind: Mapping[str, float], variety: str, random: Random) -> tuple[str, list[Span]]:
    """The text without its marks, in a letter case and with separators that suit its kind."""
    if random.random() < kind.get("separators", 0):
        marked = marked.replace("\t", random.choice([", ", ",", " ¦ ", " ¦ ", "¦", ";", "; ", " - "]))
    if random.random() < kind.get("markup", 0):
        marked = _NAME.sub(lambda name: random.choice(_MARKUP).replace("NAME", name[0]), marked)
    if random.random() < kind.get("unstopped", 0):
        marked = marked.rstrip(".।。")
    if random.random() < kind.get("curly", 0.25):
        marked = marked.replace("'", "’")
    recase_name = recase_rest = str
    if random.random() < kind.get("lower", 0):
        recase_name = recase_rest = str.lower
    elif random.random() < kind.get("upper", 0):
        recase_name = recase_rest = str.upper
    elif variety == "en" and random.random() < kind.get("title", 0):
        recase_rest = partial(_title_case, small_words=random.choice([_SMALL_WORDS] * 2 + [frozenset()]))

    *parts, last = _NAME.split(marked.translate(_STAND_INS).strip())
    text, spans = "", []
    for before, label, name in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        text += recase_rest(before)
        start = len(text)
        text += recase_name(name)
        spans.append((start, len(text), label))
    return text + recase_rest(last), spans


def _on_token_edges(text: str, spans: list[Span]) -> bool:
    tokens = [token for sentence in split_sentences(text) for token in sentence]
    starts, ends = {token.start for token in tokens}, {token.end for token in tokens}
    return all(start < end and start in starts and end in ends for start, end, _ in spans)


def _real_names(shared: Path, languages: set[str]) -> dict[str, dict[str, list[str]]]:
    """By language, the lists real_town, known_town (the widely known ones) and so on."""
    names = (
        read_shippable(shared / "data/names/train.parquet")
        .lazy()
        # What is "Hedge fund" in English is no name in any language.
        .filter(
            ~((pl.col("lang") == "en") & pl.col("name").str.contains(r" [a-z]{4,}$")).any().over("entity")
        )
        .with_columns(translations=pl.col("lang").n_unique().over("entity"))
        .filter(pl.col("lang").is_in(languages), ~pl.col("source").str.contains(_NOISY_SOURCES))
        .filter(pl.col("name").str.len_chars().is_between(2, 36))
        .collect()
    )
    silver = read_shippable(shared / "data/silver/labelled.parquet")
    registers = _register_names(read_shippable(shared / "data/lists/train.parquet"))
    real = {}
    for language in languages:
        sentences = silver.filter(lang=language)
        own = _names_of_language(names.filter(lang=language), sentences, language)
        real[language] = own | _nameless_text(sentences, language) | registers
    return real


def _names_of_language(names: pl.DataFrame, silver: pl.DataFrame, language: str) -> dict[str, list[str]]:
    name, span = pl.col("name"), pl.col("spans").struct
    letters = "".join(rf"\p{{scx={script}}}" for script in _SCRIPTS.get(language, "Latin").split())
    ordinary_words = silver["text"].str.extract_all(r"\b\p{Ll}+\b").explode().unique().drop_nulls().implode()
    mentions = (
        silver.explode("spans")
        .filter(span["doubt"] <= 2)
        .select(name=pl.col("text").str.slice(span["start"], span["end"] - span["start"]), label=span["type"])
        .group_by("name", "label")
        .len("mentions")
    )
    names = (
        names.filter(
            name.str.contains(rf"^[{letters}--\p{{Ll}}][{letters}\d &'·・-]*[{letters}\d]$"),
            ~name.str.contains(r"^\d|\d{4}| - |^Lists? |^Liste "),
            ~name.str.to_lowercase().is_in(ordinary_words),
        )
        .with_columns(label=pl.col("type").str.head(3))
        .filter(pl.col("label").n_unique().over("name") == 1)
        .join(mentions, on=["name", "label"], how="left")
        .sort(pl.col("mentions").fill_null(0) + pl.col("translations"), "name", "type", descending=True)
        .unique("name", keep="first", maintain_order=True)
        .filter((pl.col("type") != "PER") | ~name.str.contains(_TITLED + r"|\d| [IVX]+\b| (of|the) "))
    )
    names = names.filter((pl.col("type") != "EVT-OC") | name.str.contains(_EVENT_WORD))
    lists = {}
    for kind, fine_type in _REAL_TYPES.items():
        lists[f"real_{kind}"] = names.filter(type=fine_type)["name"].to_list()
        lists[f"known_{kind}"] = lists[f"real_{kind}"][:_WIDELY_KNOWN]

    pairs = names.filter(type="PER")["name"].str.extract_groups(r"^(\S{3,}) (\S{3,})$").struct.unnest()
    places = names.filter(name.str.contains(r"^\S+$"), pl.col("mentions") > 0, pl.col("label") != "PER")
    for kind, words in zip(("given", "family"), pairs.drop_nulls(), strict=True):
        words = words.filter(
            ~words.str.to_lowercase().is_in(ordinary_words) & ~words.is_in(places["name"].implode())
        )
        lists[f"real_{kind}"] = words.filter(words.is_duplicated()).to_list()
    return lists


def _nameless_text(silver: pl.DataFrame, language: str) -> dict[str, list[str]]:
    """Words, phrases and short sentences that surely hold no name, and English nouns."""
    texts = silver.filter(pl.col("spans").list.len() == 0, pl.col("doubt") <= 2)["text"]
    if language != "de":  # elsewhere, a capital within a sentence may be a name that was missed
        texts = texts.filter(~texts.str.contains(r".\p{Lu}"))
    word = r"[\p{L}\p{M}]{4,14}"
    patterns = {
        "real_word": rf"\b{word}\b",
        "real_phrase": rf"\b{word}(?: \p{{L}}{{2,3}})? {word}\b",
        "real_sentence": r"^[\p{L}\p{M} ,'’，、-]{12,80}[.?।。]$",
    }
    found = {name: texts.str.extract_all(pattern).explode() for name, pattern in patterns.items()}
    found["real_word"] = found["real_word"].filter(found["real_word"].is_duplicated())
    found["real_noun"] = silver["text"].str.extract(r"\bthe ([a-z]{4,}(?: [a-z]{4,})?) (?:of|is|was) ")
    return {name: parts.drop_nulls().unique().sort().to_list() for name, parts in found.items()}


def _register_names(rows: pl.DataFrame) -> dict[str, list[str]]:
    def drawn_from(source: str, pattern: str) -> list[str]:
        names = rows.filter(pl.col("source").str.contains(source))["name"].str.extract(pattern)
        return names.drop_nulls().unique().sort().to_list()

    words = r"[A-Z][a-z]+(?: [A-Z][a-z]+){0,2}"
    return {
        "real_job": drawn_from("onet_job_titles", rf"^({words})$"),
        "real_food": drawn_from("usda_foods", r"^([A-Z][a-z]+(?: [a-z]+)?),"),
        "real_street": drawn_from(
            "business_addresses", rf"^\d+ ((?:[NSEW] )?{words} (?:St|Ave|Rd|Dr|Blvd))$"
        ),
        "real_village": drawn_from("india_villages", r"^([A-Z][a-z]{6,})$"),
        "real_registered": drawn_from(
            "india_companies|canada_vendors", r"^((?:[A-Z]+ ){1,4}(?:LIMITED|LTD|INC))$"
        ),
    }


if __name__ == "__main__":
    for language, text, spans in made_up_texts(Path(sys.argv[1]), int(sys.argv[2])):
        for start, end, label in reversed(spans):
            text = f"{text[:start]}[{text[start:end]}]{label}{text[end:]}"
        print(language, repr(text))
