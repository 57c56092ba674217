"""Small dumps, and ways to run `onoma harvest` on them."""

import json

from click.testing import CliRunner

from onoma.cli.main import main

HUMAN, CITY, BUSINESS, LAKE, UNIVERSITY = "Q5", "Q515", "Q4830453", "Q23397", "Q3918"


def statement(target, rank="normal"):
    value = {"entity-type": "item", "numeric-id": int(target[1:]), "id": target}
    return {"mainsnak": {"snaktype": "value", "datavalue": {"value": value}}, "rank": rank}


def item(number, labels, *classes, superclasses=(), aliases=None):
    labels = {"en": labels} if isinstance(labels, str) else labels
    return {
        "type": "item",
        "id": f"Q{number}",
        "labels": {code: {"language": code, "value": text} for code, text in labels.items()},
        "aliases": {code: [{"value": text} for text in texts] for code, texts in (aliases or {}).items()},
        "claims": {
            "P31": [statement(own) if isinstance(own, str) else own for own in classes],
            "P279": list(map(statement, superclasses)),
        },
    }


def dump_of(entities):
    return ("[\n" + ",\n".join(map(json.dumps, entities)) + "\n]\n").encode()


def people(count, padding=0):
    return [item(number, f"Person {number}", HUMAN) | {"padding": "x" * padding} for number in range(count)]


def onoma(*arguments, stdin=None):
    return CliRunner().invoke(main, list(map(str, arguments)), input=stdin, catch_exceptions=False)
