"""Shakti Standard Format: numbered tokens within brackets that may nest."""

import re
from collections import Counter
from difflib import get_close_matches

from onoma.formats.corpora.corpus import Corpus, Sentence
from onoma.formats.corpora.levels import spans_to_levels
from onoma.formats.corpora.lines import CorpusFile

SENTENCE_START = re.compile(r"\s*<Sentence\b[^>]*>\s*$", re.IGNORECASE)
_SENTENCE_END = re.compile(r"\s*</Sentence\b", re.IGNORECASE)
_DOCUMENT_START = re.compile(r"\s*<(Story|document)\b", re.IGNORECASE)
_ADDRESS = re.compile(r"[0-9][0-9.]*")
_FEATURES = re.compile(r"[\t ](<[^<>\t]*=[^<>\t]*>)\s*$")
_TYPE = re.compile(r"\bne\s*=\s*['\"]?([\w-]*)", re.IGNORECASE)
# The tags of the IJCNLP 2008 shared task, whose files spell them in many ways.
_IJCNLP_TYPES = ("NEP", "NED", "NEO", "NEA", "NEB", "NETP", "NETO", "NEL", "NETI", "NEN", "NEM", "NETE")


def read_ssf(file: CorpusFile) -> Corpus:
    corpus = Corpus([])
    types = _read_types(file, corpus.mended)
    rows: dict[int, str] | None = None
    starts_document = False
    for index, line in enumerate(file):
        if SENTENCE_START.match(line):
            if rows is not None:
                raise file.error(index, "the sentence before this one has no </Sentence>")
            rows = {}
        elif rows is None:
            if _DOCUMENT_START.match(line):
                starts_document = True
            elif "\t" in line and _ADDRESS.fullmatch(line.partition("\t")[0]):
                raise file.error(index, "this token is not within <Sentence> and </Sentence>")
        elif _SENTENCE_END.match(line):
            sentence = _read_sentence(file, rows, types, corpus.mended)
            if sentence.tokens:
                sentence.starts_document, starts_document = starts_document, False
                corpus.sentences.append(sentence)
            rows = None
        elif line.strip():
            rows[index] = line
    if rows:
        raise file.error(max(rows), "the file ends without </Sentence>; it may be cut off")
    return corpus


def _read_sentence(
    file: CorpusFile, rows: dict[int, str], types: dict[int, str], mended: Counter[str]
) -> Sentence:
    tokens: list[str] = []
    pos: list[str] = []
    opened: list[tuple[int, int]] = []
    closed: list[tuple[int, int, int]] = []
    for index, line in rows.items():
        cells = [cell.strip() for cell in line.split("\t")] if "\t" in line else line.split()
        address, token, category, *_ = [*cells, "", ""]
        if address == "))" or (token == "))" and not address):
            if opened:
                closed.append((*opened.pop(), len(tokens)))
            else:
                mended["closing brackets with no opening one ignored"] += 1
        elif not _ADDRESS.fullmatch(address):
            raise file.error(index, "expected a number and a token, or )) to close a bracket")
        elif token == "((":
            opened.append((index, len(tokens)))
        elif token:
            if index in types:
                closed.append((index, len(tokens), len(tokens) + 1))
            tokens.append(token)
            pos.append("" if category.startswith("<") else category)
        else:
            mended["blank tokens dropped"] += 1
    for index, start in opened:
        mended["brackets closed at the end of their sentence"] += 1
        closed.append((index, start, len(tokens)))
    names = [(start, end, types[index]) for index, start, end in sorted(closed) if index in types]
    spans = [(start, end, kind) for start, end, kind in names if start < end]
    if len(spans) < len(names):
        mended["spans dropped because they hold no token"] += len(names) - len(spans)
    has_pos = 2 * pos.count("") < len(pos)
    return Sentence(
        tokens, spans_to_levels(spans, len(tokens), mended), [p or "_" for p in pos] if has_pos else None
    )


def _read_types(lines: CorpusFile, mended: Counter[str]) -> dict[int, str]:
    """The type on each line that has one."""
    features = {
        i: match[1] for i, line in enumerate(lines) if "=" in line and (match := _FEATURES.search(line))
    }
    written = {text: match[1] if (match := _TYPE.search(text)) else None for text in set(features.values())}
    stated = [kind.upper() for text in features.values() if (kind := written[text])]
    is_ijcnlp = 2 * sum(kind in _IJCNLP_TYPES for kind in stated) > len(stated)
    types = {}
    for index, text in features.items():
        kind = written[text]
        if is_ijcnlp and not (kind in _IJCNLP_TYPES and text.endswith(f"ne={kind}>")):
            kind = _ijcnlp_type(text, kind, mended)
        if kind:
            types[index] = kind
        elif kind is not None:
            mended["spans dropped because they have no type"] += 1
    return types


def _ijcnlp_type(features: str, written: str | None, mended: Counter[str]) -> str | None:
    if features.startswith("<fs "):  # other features may hold anything
        candidates = [(written or "").upper()]
    else:
        candidates = re.findall(r"\w+", features.replace(" ", "").upper())[::-1]
    for candidate in candidates:
        candidate = candidate.replace("0", "O").replace("1", "I")
        similar = get_close_matches(candidate, _IJCNLP_TYPES, cutoff=0.85)
        if candidate in _IJCNLP_TYPES or len(similar) == 1:
            if similar[0] != written:
                mended[f"misspelt tags read as {similar[0]}"] += 1
            return similar[0]
    if written:
        mended[f"names kept with the unknown type {written}"] += 1
    return written
