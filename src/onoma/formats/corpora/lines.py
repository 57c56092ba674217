"""What every corpus reader starts from: a file's lines, and a way to blame one of them."""

from dataclasses import dataclass
from pathlib import Path

from onoma.errors import InputError
from onoma.formats.files import read_text, source_name

_QUOTED_CHARACTERS = 60


@dataclass(frozen=True)
class CorpusFile:
    name: str
    lines: list[str]

    @classmethod
    def read(cls, source: str | Path, encoding: str) -> "CorpusFile":
        text = read_text(source, encoding)
        # CR CR LF, from converting twice, would otherwise end a sentence after every token.
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
        # Files joined end to end keep their byte-order marks.
        return cls(source_name(source), text.replace("\n\ufeff", "\n").split("\n"))

    def error(self, index: int, problem: str) -> InputError:
        line = self.lines[index]
        quoted = repr(line[:_QUOTED_CHARACTERS]) + ("..." if len(line) > _QUOTED_CHARACTERS else "")
        return InputError(f"{self.name}, line {index + 1}: {problem}: {quoted}")
