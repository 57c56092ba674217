"""What every reader of documents gives."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from onoma.errors import InputError
from onoma.formats.documents.prose import Prose

MAX_CHARACTERS = 100_000_000


class Content(NamedTuple):
    text: str
    """What offsets count: the file's own for plain text and Markdown, and for the rest what was extracted."""
    kind: str = "text"
    page_starts: Sequence[int] = ()
    encoding: str = "utf-8"
    byte_order_mark: str = ""
    """With `encoding`, what it takes to write plain text or Markdown back as it was."""

    @property
    def has_markup(self) -> bool:
        return self.kind == "markdown"

    def prose(self, *, with_code: bool = False) -> Prose:
        """`with_code` adds all else in Markdown that may hold a name: code, comments, titles and so on."""
        if not self.has_markup:
            return Prose([(self.text, 0, len(self.text))])
        from onoma.formats.documents.markdown import prose_of

        return prose_of(self.text, with_code=with_code)

    def page_at(self, offset: int) -> int | None:
        """From 1; None where there are no pages."""
        return bisect_right(self.page_starts, offset) or None


def refuse_if_too_long(size: int, name: str) -> None:
    if size > MAX_CHARACTERS:
        raise InputError(f"{name} has over {MAX_CHARACTERS:,} characters, the limit for its kind: split it")
