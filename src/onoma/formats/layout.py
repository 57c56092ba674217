"""What a user can say about how a table is laid out in its file."""

from dataclasses import dataclass

from onoma.errors import Option, OptionError, Remedy


@dataclass(frozen=True)
class Layout:
    """How a table is laid out in its file. What is None is found from the file."""

    encoding: str = "utf-8"
    sheet: str | None = None
    separator: str | None = None
    header_row: int | None = None
    """The line of a text file or the row of a sheet, from 1."""
    no_header: bool = False
    """Every row is data, and the columns are called 1, 2 and so on."""

    def __post_init__(self) -> None:
        if self.header_row is not None and self.no_header:
            remedy = Remedy("{} or {}", Option("header_row", None), Option("no_header", None))
            raise OptionError("a table cannot have both a header row and no header", remedy)
        if self.header_row is not None and self.header_row < 1:
            raise OptionError(f"the header row is {self.header_row}: rows count from 1")
        given = self.separator
        if given is not None and (
            len(given) != 1 or not given.isascii() or given.isalnum() or given in '"\r\n\0'
        ):
            raise OptionError(f"the separator is {given!r}: give one sign such as ';' or '|', or a tab")

    @property
    def describes_table(self) -> bool:
        """Whether it says what could not be said of plain lines."""
        return (self.sheet, self.separator, self.header_row) != (None, None, None)


DETECTED = Layout()
