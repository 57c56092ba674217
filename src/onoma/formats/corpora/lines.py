"""What every corpus reader starts from: a file's lines, and a way to blame one of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from onoma.errors import InputError
from onoma.formats.files import byte_blocks, decode_blocks, open_input, refuse_nul, source_name

_QUOTED_CHARACTERS = 60


@dataclass(frozen=True)
class CorpusFile:
    """Its lines can be gone through many times. They are kept in blocks, at a fifth of the size."""

    name: str
    blocks: list[str]
    """Whole lines with LF between them. The last line is empty if the file ends with a line end."""

    @classmethod
    def read(cls, source: str | Path, encoding: str) -> "CorpusFile":
        name, blocks, rest = source_name(source), [], ""
        with open_input(source) as stream:
            for block in decode_blocks(byte_blocks(stream, name), name, encoding):
                block = rest + block
                whole = block.rstrip("\r")  # these may be the start of a line end
                text, line_end, rest = _with_plain_ends(whole).rpartition("\n")
                rest += block[len(whole) :]
                if line_end:
                    blocks.append(text)
        refuse_nul("\n".join([*blocks[:1], rest]), name, encoding)
        # Files joined end to end keep their byte-order marks.
        for at, block in enumerate(blocks := [*blocks, _with_plain_ends(rest)]):
            blocks[at] = block.removeprefix("\ufeff").replace("\n\ufeff", "\n")
        return cls(name, blocks)

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(block.split("\n") for block in self.blocks)

    def opening(self, count: int) -> list[str]:
        return list(islice(self, count))

    def last_line(self) -> str:
        return self.blocks[-1].rpartition("\n")[2]

    def error(self, index: int, problem: str) -> InputError:
        line = next(islice(self, index, None))
        quoted = repr(line[:_QUOTED_CHARACTERS]) + ("..." if len(line) > _QUOTED_CHARACTERS else "")
        return InputError(f"{self.name}, line {index + 1}: {problem}: {quoted}")


def _with_plain_ends(text: str) -> str:
    """CR CR LF, from converting twice, would otherwise end a sentence after every token."""
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
