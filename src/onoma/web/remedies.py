"""The readers' messages name the options of the command line. Here they name the page's controls instead."""

import re

from onoma.errors import EncodingError, InputError

CONTROLS = {
    "column": "Column",
    "encoding": "Encoding",
    "header-row": "Header row",
    "no-header": "No header row",
    "separator": "Separator",
    "sheet": "Sheet",
}
_ENCODINGS = {"cp1252": "Western European", "utf-16-le": "UTF-16 with no mark"}
_QUOTED = r"""(?<![^\s(])(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""  # the user's own text, which stays
_CLAUSE = re.compile(rf"(?:{_QUOTED}|(?!; ).)+", re.DOTALL)
_OPTION = re.compile(
    rf"{_QUOTED}|(?P<verb>(?:give|leave out) )?(?<![\w-])--(?P<option>[a-z][a-z-]*)"
    r"(?: (?P<value>\d+|'.'|tab\b|(?:utf-?|cp)\d+))?"
)


def cause_of(error: InputError) -> str:
    if not isinstance(error, EncodingError):
        return without_options(str(error))
    examples = (f", such as {words}" for code, words in _ENCODINGS.items() if code in error.args[1])
    return f"{error.cause}. Choose another in the “Encoding” menu{next(examples, '')}."


def without_options(message: str) -> str:
    """A clause about an option that the page lacks is left out."""
    kept = [
        clause
        for clause in _CLAUSE.findall(message)
        if all(match["option"] in (None, *CONTROLS) for match in _OPTION.finditer(clause))
    ]
    return "; ".join(_OPTION.sub(_as_control, clause).strip() for clause in kept) or "This cannot be read"


def _as_control(match: re.Match[str]) -> str:
    verb, option, value = match.group("verb", "option", "value")
    if option is None:
        return match[0]
    control = f"“{CONTROLS[option]}”"
    if verb == "leave out ":
        return f"reset {control}"
    if option == "no-header":
        return f"tick {control}"
    if value:
        return f"set {control} to {value}"
    return f"set {control}" if verb else control
