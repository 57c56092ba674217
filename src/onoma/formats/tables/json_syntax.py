"""Walking through JSON of any size, a member at a time.

The json module needs all of a value in memory, and does not tell where its strings were.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from onoma.errors import InputError
from onoma.formats.files import count_line_ends
from onoma.formats.tables.table import Source

_SPACE = r"[ \t\r\n]*+"
_STRING = r'"(?:[^"\\\x00-\x1f]++|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+"'
_WORD = r"-?(?:0|[1-9][0-9]*+)(?:\.[0-9]++)?(?:[eE][-+]?[0-9]++)?|true|false|null|NaN|-?Infinity"
_MEMBER = re.compile(
    rf"{_SPACE}(?:(?P<closer>[\]}}])|\Z|(?P<comma>,?){_SPACE}"
    rf"(?:(?P<key>{_STRING}){_SPACE}:{_SPACE})?(?P<value>{_STRING}|[\[{{]|{_WORD}))"
)
_BEFORE_VALUE = re.compile(rf"{_SPACE},?{_SPACE}(?:{_STRING}{_SPACE}:?{_SPACE})?")


@dataclass(slots=True)
class Container:
    """An object, an array, or the file itself."""

    closer: str = ""
    key: str | int = 0
    """The nearest key above its members."""
    columns: tuple[str, ...] = ()
    """The keys above it by which it can be chosen."""
    holds_rows: bool = True
    has_columns: bool = False
    may_hold_rows: bool = False
    """Whether an array directly in it holds rows."""
    is_empty: bool = True
    old_keys: dict[str, str] = field(default_factory=dict)
    """For each key that has been written back, the one that it stands for."""
    key_numbers: dict[str, int] = field(default_factory=dict)
    """The last number that told a new key from its equals."""

    def columns_of(self, key: str | None) -> tuple[str, ...]:
        """Give the keys by which one of its members can be chosen."""
        return (*self.columns, key) if self.has_columns and key is not None else self.columns

    def child(self, opener: str, key: str | None) -> "Container":
        is_object = opener == "{"
        return Container(
            "}" if is_object else "]",
            self.key if key is None else key,
            self.columns_of(key),
            holds_rows=self.may_hold_rows and not is_object,
            has_columns=self.holds_rows and is_object,
            may_hold_rows=self.may_hold_rows and is_object,
        )


def members(source: Source) -> Iterator[tuple[re.Match[str], str | None, Container]]:
    """Give each value, opening bracket and closing bracket, with its key and its container.

    The matches cover all the text. A row is a line of JSON Lines, or else an element of an outermost array.
    """
    stack, line, rest = [top := Container(may_hold_rows=source.format != "jsonl")], 1, ""
    for block in source.blocks():
        text, at = rest + block, 0
        while at < len(text) and (match := _MEMBER.match(text, at)):
            closer, comma, token, value = match.groups()
            parent, key = stack[-1], token and unquoted(token)
            if value:
                if bool(token) != (parent.closer == "}") or bool(comma) == (parent.is_empty or parent is top):
                    break
                if parent is top and at and not count_line_ends(match[0]):
                    break
                parent.is_empty = False
                if value in "[{":
                    stack.append(parent.child(value, key))
            elif closer and closer != stack.pop().closer:
                break
            at = match.end()
            yield match, key, parent
        line, rest = line + count_line_ends(text[:at]), text[at:]
        # A block ends with a line, which may part a key from its value.
        if (reached := _BEFORE_VALUE.match(rest)) and reached.end() < len(rest):
            shown = rest[reached.end() :][:40].splitlines()[0]
            line += count_line_ends(reached[0])
            raise InputError(f"{source.name}, line {line}: this is not valid JSON, at {shown!r}")
    if top.is_empty and not rest:
        raise InputError(f"{source.name} is empty: JSON needs a value")
    if rest or len(stack) > 1:
        raise InputError(f"{source.name}, line {line}: this is not valid JSON, or it is cut off")


def unquoted(token: str) -> str:
    """Give the text that a JSON string stands for."""
    return str(json.loads(token)) if "\\" in token else token[1:-1]
