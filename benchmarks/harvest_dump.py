"""A made-up dump in Wikidata's format: about 14 kB an entity, mostly statements with their references."""

import json
import random

LANGUAGES = (
    "en de fr es it nl ru pl pt sv ja zh uk ca ar fa cs fi hu tr ko he hi ta bn el sr-ec pt-br".split()
)
# Articles, people, taxa, stars, villages, mountains, films, businesses, buildings, and an unclaimed class.
CLASS_WEIGHTS = {13442814: 38, 5: 11, 16521: 4, 523: 6, 532: 4, 8502: 4, 11424: 4, 4830453: 2, 41176: 4, 2: 5}
SUBCLASS_SHARE = 0.04
FIRST_ID = 200_000_000
ALPHABETS = {
    "ru": "абвгдеиклмнопрст",
    "uk": "абвгдеіклмнопрст",
    "ja": "アイウカキサタナマラン",
    "hi": "कमलनरसतपा",
}


def compact(value):
    return json.dumps(value, separators=(",", ":"))


def snak(property_id, number):
    value = {"entity-type": "item", "numeric-id": number, "id": f"Q{number}"}
    datavalue = {"value": value, "type": "wikibase-entityid"}
    return {"snaktype": "value", "property": property_id, "datavalue": datavalue, "datatype": "wikibase-item"}


def statements(chance, property_id, number):
    sources = {key: [snak(key, chance.randrange(10**6))] for key in ("P248", "P143")}
    statement = {
        "mainsnak": snak(property_id, number),
        "type": "statement",
        "id": f"Q1${chance.getrandbits(144):036X}",
        "rank": "normal",
        "references": [
            {"hash": f"{chance.getrandbits(160):040x}", "snaks": sources, "snaks-order": [*sources]}
        ],
    }
    return f'"{property_id}":{compact([statement])}'


def term(chance, language, words):
    letters = ALPHABETS.get(language, "aabcdeefghiiklmnooprstuu")
    text = " ".join("".join(chance.choices(letters, k=chance.randint(3, 9))) for _ in range(words))
    return {"language": language, "value": text.title()}


def write_dump(path, size):
    """Returns the number of entities. Only the parts that harvesting skips are drawn from a stock."""
    chance = random.Random(0)
    other_claims = [statements(chance, f"P{1000 + at}", chance.randrange(10**8)) for at in range(5000)]
    descriptions = [compact({code: term(chance, code, 4) for code in LANGUAGES[:20]}) for _ in range(500)]
    subclasses, count = [532], 0
    with path.open("w") as dump:
        written = dump.write("[\n")
        while written < size:
            number, languages = FIRST_ID + count, LANGUAGES[: 1 + int(chance.expovariate(1 / 7))]
            hypernym = chance.choices(
                [*CLASS_WEIGHTS, chance.choice(subclasses)], [*CLASS_WEIGHTS.values(), 18]
            )
            claims = [
                statements(chance, "P31", hypernym[0]),
                *chance.sample(other_claims, chance.randint(2, 30)),
            ]
            if chance.random() < SUBCLASS_SHARE:
                claims.append(statements(chance, "P279", hypernym[0]))
                subclasses.append(number)
            labels = {code: term(chance, code, chance.randint(1, 4)) for code in languages}
            aliases = {code: [term(chance, code, 2)] for code in languages if chance.random() < 0.2}
            written += dump.write(
                (",\n" if count else "") + f'{{"type":"item","id":"Q{number}","labels":{compact(labels)},'
                f'"descriptions":{chance.choice(descriptions)},"aliases":{compact(aliases)},'
                f'"claims":{{{",".join(claims)}}},"sitelinks":{{}},"lastrevid":{count}}}'
            )
            count += 1
        dump.write("\n]\n")
    return count
