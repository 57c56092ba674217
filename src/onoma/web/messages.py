"""The API's requests and responses. They check the JSON, and are the source of its OpenAPI schemas."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from onoma.tagging.spans import Span
from onoma.web import limits


class Question(Struct, forbid_unknown_fields=True):
    """A misspelt option is refused, not ignored."""


class NamesRequest(Question):
    """The options are those of `onoma classify`. `name_list` gives names their types, as `--names` does."""

    names: Annotated[list[str | None], Meta(max_length=limits.NAMES, examples=[["Siemens AG", "மதுரை"]])]
    top: Annotated[int, Meta(ge=1, le=limits.TOP)] = 1
    types: list[str] | None = None
    min_confidence: Annotated[float, Meta(ge=0, le=1)] = 0.0
    adapt: bool = False
    name_list: Annotated[dict[str, str], Meta(max_length=limits.NAMES)] | None = None


# Made by the thousand and never part of a cycle, so the garbage collector need not track it.
class Prediction(Struct, gc=False):
    """Both are null where there is no answer. With `top` over 1, `alternatives` has the further ranks."""

    type: str | None
    confidence: float | None
    alternatives: "list[Prediction] | UnsetType" = UNSET


class Predictions(Struct):
    predictions: list[Prediction]


class TextsRequest(Question):
    """Each text is one document."""

    texts: Annotated[
        list[str | None], Meta(max_length=limits.TEXTS, examples=[["Angela Merkel besuchte Gent."]])
    ]
    types: list[str] | None = None


class FoundName(Struct):
    """Offsets count code points. An inner name follows its outer one."""

    start: int
    end: int
    text: str
    type: str
    fine_type: str
    confidence: float

    @classmethod
    def of(cls, span: Span) -> "FoundName":
        return cls(**span._asdict())


class Document(Struct):
    spans: list[FoundName]


class Documents(Struct):
    documents: list[Document]


class Upload(Question, kw_only=True):
    """A table's own bytes. Without `sheet`, a workbook's first filled sheet is read.

    `separator`, `header_row` and `no_header` are as in `onoma classify`.
    """

    file: Annotated[bytes, Meta(max_length=limits.FILE_BYTES)]
    format: Literal["csv", "tsv", "xlsx"]
    encoding: Literal[
        "utf-8", "utf-16", "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257",
        "cp874", "cp932", "cp949", "big5", "gb18030",
    ] = "utf-8"  # fmt: skip
    sheet: str | None = None
    separator: str | None = None
    header_row: Annotated[int, Meta(ge=1, le=limits.FILE_BYTES)] | None = None
    no_header: bool = False


class Outline(Struct):
    """`suggested` is the position of the column that `onoma classify` would take unasked.

    Where one of several sheets cannot be read, it has no columns, and `notes` says why.
    """

    columns: list[str]
    suggested: int | None
    sheets: list[str]
    notes: list[str]


class ColumnRequest(Upload, kw_only=True):
    """`column` is the position of the names, from 0."""

    column: Annotated[int, Meta(ge=0)]


class TypeCount(Struct):
    type: str | None
    rows: int


class UnsureName(Struct):
    """`line` is the first of the `rows` that hold this name."""

    name: str
    type: str
    confidence: float
    line: int
    rows: int


class Summary(Struct):
    """`notes` tell of what was taken for a title, and the like."""

    counts: list[TypeCount]
    least_sure: list[UnsureName]
    notes: list[str]


class DownloadRequest(ColumnRequest):
    """`corrections` gives names their types, with confidence 1. The format is the upload's, or xlsx."""

    corrections: dict[str, str] = {}
    as_xlsx: bool = False


class About(Struct):
    """`types` are the name model's, and `colours` numbers the page's colour for each type of either model."""

    version: str
    types: list[str]
    colours: dict[str, int]
    max_file_bytes: int


class Health(Struct):
    status: Literal["ok"]


class Problem(Struct):
    detail: str
