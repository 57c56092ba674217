"""The named groups of feature templates that `--features` chooses among."""

from collections.abc import Collection, Iterable

from onoma.errors import OptionError
from onoma.tagging.crf.design import Design
from onoma.tagging.crf.templates import Template
from onoma.tagging.encoder import COLUMNS as ENCODER_COLUMNS
from onoma.tagging.gazetteer import COLUMNS as GAZETTEER_COLUMNS


def _parse(text: str) -> list[Template]:
    """Read templates that have commas or line ends between them. columns.py explains the columns."""
    return [Template.parse(part) for part in text.strip().replace("\n", ",").split(",") if part]


_GROUPS = {
    "words": """
        word@-2, word@-1, word, word@1, word@2, word@-1 word, word word@1
        pos@-2, pos@-1, pos, pos@1, pos@2, pos@-1 pos, pos pos@1
    """,
    "affixes": "prefix2, prefix3, prefix4, suffix2, suffix3, suffix4",
    "first": "first, first word",
    "dynamic": """
        pos_before, pos_after, word_before, word_after
        pos_before_code, pos_after_code, word_before_code, word_after_code
    """,
    "shapes": """
        look@-2, look@-1, look, look@1, look@2, look@-1 look, look look@1, look@-1 look look@1
        look first, word look, word@-1 look, look word@1, word@-2 word@-1, word@1 word@2
        suffix1 look, suffix3 look, prefix5, prefix6, suffix5, suffix6, suffix3@-1, suffix3@1, prefix4@1
        first_part, last_part, skeleton, length look, pos@-1 look, look pos@1
        gram: gram1, gram: gram2, gram: gram3, gram: gram4, gram: gram5, gram: gram6
    """,
    "context": """
        run_before, run_after, run_first, run_last
        left: capital word@-2, left: capital word@-3, left: capital word@-4, left: capital word@-5
        right: capital word@2, right: capital word@3, right: capital word@4, right: capital word@5
    """,
    "knowledge": """
        verdict@-1 look@-1, verdict look, verdict@1 look@1, fine mode, verdict first mode
        as_per look, as_org look, as_loc look, as_other look, verdict@-1 verdict mode, verdict verdict@1 mode
        alone look, part look, part_place mode, alone@-1, alone@1, part@-1, part@1
        stem_name mode, stem_key, ending, sound, stem_sound
        pair@-1 mode, pair mode, triple@-2, triple@-1, triple
        match mode, run first, run_fine, long_run, run@-1, run@1, echo first
    """,
    # Those of the above that add most to the encoder, for the time that they take.
    "core": """
        word@-2, word@-1, word, word@1, word@2, word@-1 word, word word@1, first word, word look
        prefix3, prefix4, prefix5, prefix6, suffix2, suffix3, suffix4, suffix5, suffix6, suffix3@1
        look, look first, look@-1 look look@1, suffix1 look, suffix3 look, first_part, last_part, skeleton
        gram: gram1, gram: gram2, gram: gram3, gram: gram4, gram: gram5, gram: gram6
        run_before, run_after, run_first, run_last
        verdict look, alone look, stem_name mode, stem_key, ending, sound, stem_sound
        fine mode, part look, match mode, run first, run_fine, echo first
    """,
    "pairs": "pair@-1 mode, pair mode, triple@-2, triple@-1, triple",
    "encoder": "",  # vectors, and no templates
}
_ALIASES = {
    "paper": ("words", "affixes", "first", "dynamic"),
    "default": ("core", "pairs", "encoder"),
}
NAMES = (*_ALIASES, *_GROUPS)

# What differs between languages, as which words take a capital does, is also learnt for each.
_BY_LANGUAGE = """
    mode, look first, word, word@-1, word@1, suffix3, pos, verdict look, as_other look, alone mode
    run, long_run, match, pair, pair@-1, stem_name
"""
_SHAPES_BY_LANGUAGE = "look@-1 look, look look@1"
_INNER = "outer, outer word, outer look, outer outer@1 look@1, outer outer@-1 look@-1"
_INNER_GAZETTEER = "outer verdict, outer alone, outer match, outer stem_name"
_SPELLING = {(name, 0) for name in "word prefix4 prefix5 prefix6 suffix5 suffix6 skeleton stem_key".split()}

# Features so narrow that what they learn holds only for the same words.
_PHRASES = "telling look, word@-1 word, word word@1, word@-1 word word@1"
BY_HEART = Design(_parse(_PHRASES), learns_transitions=False)
# Most of these are of the word alone, so that most of a correction holds in other sentences too.
_WORD_ALONE = "telling look, telling case, telling case mode, word@-1 word, word word@1"
CORRECTIONS = Design(_parse(_WORD_ALONE), learns_transitions=False)
# These tell one mention of a word from its others.
IN_PLACE = Design(_parse(f"{_PHRASES}, word@-2 word@-1 word, word word@1 word@2"), learns_transitions=False)


def groups_of(features: str) -> list[str]:
    """From names of groups with commas or plus signs between them."""
    groups: list[str] = []
    for name in features.lower().replace("+", ",").split(","):
        if name.strip() not in NAMES:
            raise OptionError(f"unknown features {name.strip()!r}: choose among {', '.join(NAMES)}")
        groups += _ALIASES.get(name.strip(), [name.strip()])
    return [group for group in _GROUPS if group in groups]


def design(groups: Collection[str], *, by_language: bool) -> Design:
    chosen = [template for group in groups for template in _parse(_GROUPS[group])]
    templates = [Template(()), *dict.fromkeys(chosen)]
    if by_language:
        used = {column for template in templates for column, _ in template.parts}
        used.update(ENCODER_COLUMNS if "encoder" in groups else ())
        candidates = _parse(_BY_LANGUAGE)
        if "shapes" in groups:
            candidates += _parse(_SHAPES_BY_LANGUAGE)
        for template in candidates:
            if all(column in used for column, _ in template.parts):
                _, offset = template.parts[0]
                templates.append(Template((*template.parts, ("language", offset))))
    # The other features must manage alone with words and languages that training never saw.
    language = {("language", offset) for offset in (-1, 0, 1)}
    return Design(templates, dropped_together=[language, _SPELLING])


def teaching_design(templates: Iterable[Template]) -> Design:
    """What a tagger with these templates is taught with. The user's text may be in a language new to it."""
    kept = [template for template in templates if all(column != "language" for column, _ in template.parts)]
    return Design(list(dict.fromkeys([Template(()), *kept])), dropped_together=[_SPELLING])


def inner_design(outer: Design) -> Design:
    """An inner level also sees the labels of the level round it."""
    has_gazetteer = not GAZETTEER_COLUMNS.isdisjoint(outer.columns)
    added = _parse(_INNER) + (_parse(_INNER_GAZETTEER) if has_gazetteer else [])
    return outer._replace(states=[*outer.states, *added])
