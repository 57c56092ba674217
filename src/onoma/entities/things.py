"""Where a word that looks like a name is a drug, a skill or a medical eponym. The lists are model-written."""

import re
from collections.abc import Iterator, Sequence

from onoma._kernels.word_splitting import WordMarks, Words

_WORD = r"[^\W\d_][\w-]*+"
# They end with the line or the sentence, or where prose leads up to a name, as in "given by Priya".
_ITEMS = r"(?:(?!\b(?!and |und |y |en )[a-z]++ [A-Z])(?:[^\n.]|\.(?! )))*+"
# Each pattern starts after its cue.
_CUES = {
    # A list on the same line or the next, and any bullets under it.
    rf"(?::[ \t]*+\n?|[ \t]*+\r?\n){_ITEMS}(?:\n[ \t]*+[-*•]{_ITEMS})*+": """
        meds medication medications allergies medikation medikamente medicación medicatie gyógyszerek
        skills tools technologies frameworks languages kenntnisse habilidades vaardigheden""",
    rf" (?:on )?{_WORD}(?:(?:,| and| und| y| en) {_WORD})*+": """
        started restarted prescribed discontinued administered pautó pauta suspendió prescribió morbus""",
    rf" (?:of|de|van|nach) {_WORD}": """
        circle pouch loop signo síndrome enfermedad tinción escala índice maniobra ziekte syndroom zeichen""",
}
_PATTERNS = list(map(re.compile, _CUES))
_CUE_NUMBERS = {cue: number for number, cues in enumerate(_CUES.values(), 1) for cue in cues.split()}
_MARKS = WordMarks(lambda word: _CUE_NUMBERS.get(word.lower(), 0))
_MARKED = re.compile(rb"[^\0]")
_REACH = 1000  # characters
_FOLLOWS_THING = re.compile(
    r" \d[\d.,/]* ?(?:mg|mcg|µg|ml|IE|UI)\b"
    r"|(?:['’]s)? (?:disease|syndrome|sign|reflex|catheter|palsy|lymphoma)\b"
)


def places_of_things(text: str, words: Words, starts: Sequence[int]) -> Iterator[range]:
    """Find the stretches that a cue announces, as after "Medication:" or "Signo de"."""
    for mark in _MARKED.finditer(_MARKS.of(words)):
        end = starts[mark.start()] + len(words[mark.start()])
        if found := _PATTERNS[mark[0][0] - 1].match(text, end, end + _REACH):
            yield range(*found.span())


def is_followed_as_thing(text: str, end: int) -> bool:
    """Say whether a dose, or a word such as "syndrome", follows."""
    return _FOLLOWS_THING.match(text, end) is not None
