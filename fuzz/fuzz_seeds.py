"""The inputs from which each target starts."""

import gzip
import random

_TEXTS = [
    "Siemens AG\x1eமதுரை\x1eOKONKWO, ADA N\x1e北京大学\x1e서울\x1eﷺ ㍿ Ⅻ\x1e\x1e1-2",
    "Dr. J.K. O'Brien joined the Bank of Oslo on 3. Oktober.\n\n- सचिन मुंबई में हैं। ไปกรุงเทพ\x1el'Italie",
    "e\u0301\u0301\u200d\ud800\0 \U0010ffff\r\nwww.example.org/a a@b.org 👩‍🔬",
]
_COLUMNS = (
    "-DOCSTART- X O O\n\nAnna N B-PER O\nBerg N I-PER O\nleft V O O\n\nBank N B-ORG O\nOslo N I-ORG B-LOC\n"
)
_CORPORA = [
    _COLUMNS,
    "# newdoc\n1\tசென்னை\tS-LOC\n2\t.\tO\n\n1\tAda\tb-per\n",
    "# global.columns = ID FORM UPOS CONLL:NER\n1-2\tdu\t_\t_\n1\tde\tADP\tO\n2\tGent\tPROPN\tB-LOC\n",
    'Names;\ntoken;tag\n"Anna";B-PER\n";";O\n;\nOslo;B-LOC\n',
    "sentence,word,tag\n1,Anna,B-PER\n1,left,O\n2,Oslo,B-LOC\n",
    '<Story>\n<Sentence id="1">\n1\t((\tNP\t<ne=NEP>\n1.1\tराम\tNNP\n\t))\n2\tगया\tVM\n</Sentence>\n',
    '{"text": "Anna Berg left Oslo.", "label": [[0, 9, "PER"], [5, 9, "X"]]}\n',
    '{"text": "To Gent", "spans": [{"start": 3, "end": 7, "label": "LOC"}], '
    '"tokens": [{"start": 3, "end": 7}]}\n',
    '[{"id": 1, "data": {"text": "To Gent"}, "annotations": [{"result": [{"value": '
    '{"start": 3, "end": 7, "text": "Gent", "labels": ["LOC"]}}]}]}]',
]
_TABLES = [
    'sep=;\r\nPayees\r\n\r\nid; Name \r\n1;"Berg; ""A""\nB"\r\n2;Oslo\r\n',
    "\ufeffname\tx\tx\nAda\t\t\n\n",
    '{"name": "Ada", "n": 1.10}\n{"Name": null, "l": [1, {"a": 2}]}\n',
]


def _encoded(texts):
    return [text.encode(errors="surrogatepass") for text in texts]


def _after_a_choice(texts, choices):
    """The first byte of such an input chooses how the rest is used."""
    return [bytes([choice]) + data for data in _encoded(texts) for choice in range(choices)]


SEEDS = {
    "names": _after_a_choice(_TEXTS, 4),
    "tagger": _after_a_choice(_TEXTS, 4),
    "training": _after_a_choice(_CORPORA, 3),
    "models": [bytes([model]) + random.Random(model).randbytes(40) for model in range(64)],
    "corpora": [*_encoded(_CORPORA), gzip.compress(_COLUMNS.encode(), mtime=0)],
    "templates": _encoded(
        ["# words\nU00:%x[-1,0]\nU01:%x[0,0]/%x[8,1]\nU02\nB\n", "B01:%x[0,1]\r\nU:%x[-8,0]"]
    ),
    "tables": _after_a_choice(_TABLES, 4),
}
