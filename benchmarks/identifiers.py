"""How much of people's names, contacts, IDs and addresses `onoma mask` hides, and how much of that is right.

python benchmarks/identifiers.py SHARED [--split dev] [--large] [--presidio]

A file of your own may stand for SHARED: JSON Lines of `text` and `label`, a list of each span's start, end
and type, with the types PER, EMAIL, PHONE, USER, ID and ADDRESS.

A word is a run of letters or digits, and is hidden only if all of it is. Titles such as "Mr" do not count,
and a postcode is an address. "Right" is the share of hidden words that lie in any labelled span. Each text is
masked as a run of its own. Of meddocan-es the first 100 texts are used, and presidio-synth-en has only a test
split. The short cases of SHARED are counted as whole inputs, for onoma alone.

--presidio needs presidio-analyzer, and spaCy's en_core_web_md and es_core_news_md. It has its default
recognisers, and hides all but LOCATION, ORGANIZATION and NRP.
"""

import os
import time
from collections import Counter

import regex
from inputs import parser_with_data, read_rows
from measuring import print_table

from onoma import Masker

BLOCK = "█"
WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
TITLES = {"mr", "mrs", "ms", "miss", "dr", "dra", "prof", "sir", "sr", "sra"}
GROUPS = {
    "People": "PER PERSON NOMBRE_SUJETO_ASISTENCIA NOMBRE_PERSONAL_SANITARIO",
    "Contact": "EMAIL PHONE USER EMAIL_ADDRESS PHONE_NUMBER CORREO_ELECTRONICO NUMERO_TELEFONO NUMERO_FAX",
    "ID": """ID CODE CREDIT_CARD IBAN_CODE US_SSN IP_ADDRESS US_DRIVER_LICENSE ID_SUJETO_ASISTENCIA
        ID_ASEGURAMIENTO ID_TITULACION_PERSONAL_SANITARIO ID_CONTACTO_ASISTENCIAL
        ID_EMPLEO_PERSONAL_SANITARIO""",
    "Address": "ADDRESS STREET_ADDRESS ZIP_CODE CALLE",
}
GROUP_OF = {kind: group for group, kinds in GROUPS.items() for kind in kinds.split()}
SPACY_MODELS = {"en": "en_core_web_md", "es": "es_core_news_md"}


def read_sets(data, split):
    """Give the name, the language and the rows of each set."""
    if data.is_own:
        return [(data.path.name, "en", read_rows(data.path))]
    folder = data.folder / "data/spans"
    sets = [
        ("tab144-en", "en", read_rows(folder / f"tab144-en/{split}.jsonl.gz")),
        ("meddocan-es", "es", read_rows(folder / f"meddocan-es/{split}.jsonl.gz")[:100]),
    ]
    if split == "test":
        sets.append(("presidio-synth-en", "en", read_rows(folder / "presidio-synth-en/all.jsonl.gz")))
    return sets


def group_of(kind, word):
    """Name a word's column. meddocan-es has one type for towns and postcodes."""
    return "Address" if kind == "TERRITORIO" and any(map(str.isdigit, word)) else GROUP_OF.get(kind, "Other")


def shares(rows, copies):
    """Give the share of each group's words that is hidden, and that of hidden words that is right."""
    words, hidden = Counter(), Counter()
    for row, copy in zip(rows, copies, strict=True):
        kinds = {at: kind for start, end, kind, *_ in row["label"] for at in range(start, end)}
        for word in WORD.finditer(row["text"]):
            if word[0].lower() not in TITLES:
                kind = kinds.get(word.start()) or kinds.get(word.end() - 1)
                group = kind and group_of(kind, word[0])
                words[group] += 1
                hidden[group] += set(copy[word.start() : word.end()]) == {BLOCK}
    cells = [f"{hidden[group] / words[group]:.1%}" if words[group] else "" for group in GROUPS]
    return [*cells, f"{1 - hidden[None] / max(hidden.total(), 1):.1%}"]


def onoma_masker(large):
    masker = Masker(style="block", large=large)
    return lambda texts: list(masker.mask_many(texts, numbers_each=True))


def presidio_masker(language):
    # Its e-mail recogniser would otherwise fetch a list of domains, where it has a copy.
    os.environ["TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS"] = ""
    from presidio_analyzer import AnalyzerEngine
    from presidio_analyzer.nlp_engine import SpacyNlpEngine

    engine = SpacyNlpEngine([{"lang_code": language, "model_name": SPACY_MODELS[language]}])
    analyzer = AnalyzerEngine(nlp_engine=engine, supported_languages=[language])

    def mask(text):
        letters = list(text)
        for found in analyzer.analyze(text, language):
            if found.entity_type not in ("LOCATION", "ORGANIZATION", "NRP"):
                letters[found.start : found.end] = BLOCK * (found.end - found.start)
        return "".join(letters)

    return lambda texts: list(map(mask, texts))


def measure(rows, mask):
    """Give the cells of one masker on one set. A first text loads what it needs, and is not timed."""
    texts = [row["text"] for row in rows]
    mask(texts[:1])
    started = time.process_time()
    copies = mask(texts)
    seconds = max(time.process_time() - started, 1e-6)
    return [*shares(rows, copies), f"{sum(len(WORD.findall(text)) for text in texts) / seconds:,.0f}"]


def count_cases(rows, mask):
    """Count the inputs, those that show any of `hide`, and those that lack any of `keep`."""
    pairs = list(zip(rows, mask([row["text"] for row in rows]), strict=True))
    leaks = sum(any(part in copy for part in row["hide"]) for row, copy in pairs)
    losses = sum(any(part not in copy for part in row["keep"]) for row, copy in pairs)
    return [len(rows), leaks, losses]


if __name__ == "__main__":
    parser = parser_with_data(__doc__, "texts with spans")
    parser.add_argument("--split", default="test", choices=["dev", "test"])
    parser.add_argument("--large", action="store_true")
    parser.add_argument("--presidio", action="store_true")
    arguments = parser.parse_args()
    table = []
    for name, language, rows in read_sets(arguments.data, arguments.split):
        table.append([name, "onoma", *measure(rows, onoma_masker(arguments.large))])
        if arguments.presidio:
            table.append([name, "Presidio", *measure(rows, presidio_masker(language))])
    print_table(["Set", "Masker", *GROUPS, "Right", "Words per CPU second"], table)
    if not arguments.data.is_own and arguments.split == "test":
        cases = read_rows(arguments.data.folder / "cases/masking.jsonl")
        counts = count_cases(cases, onoma_masker(arguments.large))
        print_table(["Cases", "Leak", "Hide too much"], [counts])
