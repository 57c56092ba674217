"""The API's requests and responses. They check the JSON, and are the source of its OpenAPI schemas."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal, NamedTuple

from msgspec import UNSET, Meta, Struct, UnsetType, field

from onoma.doc import Span
from onoma.entities.index import MOST_PASSAGES
from onoma.errors import InputError
from onoma.labels import IDENTIFIER_TYPES
from onoma.web import limits

Names = Annotated[list[str | None], Meta(max_length=limits.NAMES, examples=[["Siemens AG", "மதுரை"]])]
Texts = Annotated[
    list[str | None], Meta(max_length=limits.TEXTS, examples=[["Angela Merkel besuchte Gent."]])
]
TypesByName = Annotated[dict[str, str], Meta(max_length=limits.NAMES)]
Probability = Annotated[float, Meta(ge=0, le=1)]
Style = Literal["label", "numbered", "block"]
TableFormat = Literal["csv", "tsv", "xlsx"]
FileName = Annotated[str, Meta(max_length=1000)]
Offset = Annotated[int, Meta(ge=0)]
Place = tuple[Offset, Offset]


def check_types(types: Iterable[str], known: Sequence[str]) -> None:
    if unknown := set(types).difference(known):
        raise InputError(f"unknown type {min(unknown)!r}: the types are {', '.join(known)}")


class Question(Struct, forbid_unknown_fields=True):
    """A misspelt option is refused, not ignored."""


class NamesRequest(Question):
    """The options are those of `onoma classify`. `name_list` gives names their types, as `--names` does."""

    names: Names
    top: Annotated[int, Meta(ge=1, le=limits.TOP)] = 1
    types: list[str] | None = None
    min_confidence: Probability = 0.0
    adapt: bool = False
    name_list: TypesByName | None = None


# Made by the thousand and never part of a cycle, so the garbage collector need not track it.
class Prediction(Struct, gc=False):
    """Both are null where there is no answer. With `top` over 1, `alternatives` has the further ranks."""

    type: str | None
    confidence: float | None
    alternatives: "list[Prediction] | UnsetType" = UNSET


class Predictions(Struct):
    predictions: list[Prediction]


class MatchRequest(Question):
    """The options are those of `onoma.match`. `entries` is the list to search."""

    names: Names
    entries: Names
    ids: Annotated[list[str | int | None], Meta(max_length=limits.NAMES)] | None = None
    top: Annotated[int, Meta(ge=1, le=limits.TOP)] = 1
    min_confidence: Probability | None = None
    type: Literal["PER", "ORG"] | None = None


class Entry(Struct):
    """`row` is the position in `entries`. All three are null where there is no match."""

    name: str | None
    confidence: float | None
    row: int | None


class Match(Entry):
    """`namesakes` fit about equally well. With `top` over 1, `alternatives` has the further ranks."""

    namesakes: list[Entry]
    alternatives: list[Entry]


class Matches(Struct):
    matches: list[Match]


class KeysRequest(Question):
    names: Names


class Keys(Struct):
    """Spellings that the name model cannot tell apart have the same key."""

    keys: list[str]


class TextsRequest(Question):
    """Each text is one document. The options are those of `onoma tag`."""

    texts: Texts
    types: list[str] | None = None
    min_confidence: Probability = 0.0
    name_list: TypesByName | None = None


class _Name(Struct):
    start: int
    end: int
    text: str
    type: str
    fine_type: str
    confidence: float


class FoundName(_Name):
    """Offsets count code points. An inner name follows its outer one. Only dates and amounts have `value`."""

    value: str | UnsetType | None = UNSET

    @classmethod
    def of(cls, span: Span) -> "FoundName":
        return cls(**span._asdict())


class Document(Struct):
    spans: list[FoundName]


class Documents(Struct):
    documents: list[Document]


class MentionsRequest(TextsRequest):
    """The texts are taken together, as by `onoma mentions`. Each entity gets up to `passages`."""

    passages: Annotated[int, Meta(ge=0, le=MOST_PASSAGES)] = 1


class Passage(Struct):
    """`document` is "Text 1" for the first."""

    document: str
    before: str
    text: str
    after: str


class Entity(Struct):
    """`mentions` and `documents` are counts. Only dates and amounts have `value`."""

    name: str
    type: str
    fine_type: str
    mentions: int
    documents: int
    other_spellings: list[str]
    passages: list[Passage]
    value: str | UnsetType | None = UNSET


class Entities(Struct):
    entities: list[Entity]


class MaskRequest(Question):
    """The options are those of `onoma mask`. A number means the same in all the texts of one request.

    `key` is true for a new key, or an earlier one to add to.
    """

    texts: Texts
    types: list[str] | None = None
    style: Style | None = None
    name_list: TypesByName | None = None
    key: dict[str, Any] | bool = False


class MaskedTexts(Struct):
    """`key` is there if one was asked for. The server keeps none."""

    texts: list[str]
    key: dict[str, Any] | UnsetType = UNSET


class UnmaskRequest(Question):
    """`key` is one that `/v1/mask` gave, or the JSON in the file of `onoma mask --key`."""

    texts: Texts
    key: dict[str, Any]


class UnmaskedTexts(Struct):
    """`unknown` has the labels that the key lacks, which stay in the texts."""

    texts: list[str]
    unknown: list[str]


class Correction(Question):
    """A type for each of `places`, a start and an end, and wherever `name` stands. OTHER is for no name."""

    type: str
    name: str | None = None
    places: list[Place] = []


class CorrectedText(Question):
    """One document, with the `corrections` that were made in it. Where they disagree, the later holds.

    `elsewhere` has the types that names were given outside it. They may hide more in the masked copy, and
    give the fine type where the tagger finds the same coarse type. They change nothing else. `types` are
    those to mark or to hide, with the defaults of `onoma tag` and `onoma mask`.
    """

    text: Annotated[str, Meta(examples=["Angela Merkel besuchte Gent."])]
    corrections: Annotated[list[Correction], Meta(max_length=limits.NAMES)] = []
    elsewhere: TypesByName = {}
    types: Annotated[list[str], Meta(min_length=1)] | None = None


class MarkedName(_Name):
    is_corrected: bool


class NamedThing(Struct):
    """`confidence` is the mean of its mentions', and is about `type`.

    `key` is that of its name, or null if the text also has that name for something else. `sample` is its
    first mention, between the text before it and the text after it. Only dates and amounts have a `value`.
    """

    name: str
    key: str | None
    type: str
    fine_type: str
    confidence: float
    other_spellings: list[str]
    sample: tuple[str, str, str]
    places: list[Place]
    value: str | None


class MarkedText(Struct):
    """`keys` has for each correction the key of its name, or null if it has none or holds nowhere."""

    spans: list[MarkedName]
    things: list[NamedThing]
    keys: list[str | None]


class TextToMask(CorrectedText):
    """`key` is as in `/v1/mask`."""

    types: Annotated[list[str], Meta(min_length=1)] = field(
        default_factory=lambda: ["PER", *IDENTIFIER_TYPES]
    )
    style: Style | None = None
    file_name: FileName = ""
    key: dict[str, Any] | bool = False


class MaskedText(Struct):
    """`file_name` is for the copy. It has only those words of the original's that give nobody away."""

    text: str
    file_name: str
    key: dict[str, Any] | UnsetType = UNSET


class Upload(Question, kw_only=True):
    file: Annotated[bytes, Meta(max_length=limits.FILE_BYTES)]
    encoding: Literal[
        "utf-8", "utf-16", "utf-16-le", "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256",
        "cp1257", "cp874", "cp932", "cp949", "big5", "gb18030",
    ] = "utf-8"  # fmt: skip


class DocumentUpload(Upload, kw_only=True):
    """A document's own bytes. Only the extension of `file_name` counts, and tells its kind."""

    file_name: FileName


class DocumentText(Struct):
    """Without markup. `notes` tell of what could not be read, such as a scanned page.

    `copy_format` is the extension of a masked copy in the document's own format, if it can have one.
    `from_tables` has the people and identifiers that only its tables show, as the text has no columns.
    """

    text: str
    notes: list[str]
    copy_format: str | None
    from_tables: list[Correction]


class DocumentToMask(DocumentUpload, kw_only=True):
    """`masking` is the request that masks the text which `/v1/document` gave for this file."""

    masking: TextToMask


class MaskedDocument(Struct):
    """`notes` tell of what the copy leaves out, and of the pictures that it keeps."""

    file: bytes
    file_name: str
    notes: list[str]
    key: dict[str, Any] | UnsetType = UNSET


class TableUpload(Upload, kw_only=True):
    """A table's own bytes. Without `sheet`, a workbook's first filled sheet is read.

    `separator`, `header_row` and `no_header` are as in `onoma classify`.
    """

    format: TableFormat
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


class Row(Struct):
    """Long cells are cut."""

    line: int
    cells: list[str]


class ColumnProfile(Struct):
    """A row of `onoma profile`."""

    column: str
    type: str | None
    share: float | None
    holds: str
    personal_names: bool
    filled: float
    mix: dict[str, float]
    examples: list[str]


class Profile(Outline):
    first_rows: list[Row]
    profiles: list[ColumnProfile]


class ColumnRequest(TableUpload, kw_only=True):
    """`column` is the position of the names, from 0."""

    column: Annotated[int, Meta(ge=0)]


class TypesRequest(ColumnRequest, kw_only=True):
    """The first three options are as in `onoma classify`.

    `corrections` gives names their types, with confidence 1, in each spelling that has their key.
    """

    types: list[str] | None = None
    min_confidence: Probability = 0.0
    adapt: bool = False
    corrections: TypesByName = {}


class SummaryRequest(TypesRequest, kw_only=True):
    """`review` is how many names to list."""

    review: Annotated[int, Meta(ge=0, le=limits.NAMES)] = 25


class TypeCount(Struct):
    type: str | None
    rows: int


class UnsureName(Struct):
    """`line` is the first of the `rows` that hold a name with this `key`."""

    name: str
    key: str
    type: str | None
    confidence: float | None
    line: int
    rows: int


class Summary(Struct):
    """`least_sure` is the list of `onoma classify --review`. `notes` tell of a title, and the like."""

    counts: list[TypeCount]
    least_sure: list[UnsureName]
    notes: list[str]


class DownloadRequest(TypesRequest, kw_only=True):
    """The format is the upload's, or xlsx."""

    as_xlsx: bool = False


class Download(NamedTuple):
    content: bytes
    stem: str
    format: str


class ListUpload(Upload, kw_only=True):
    """The list to match against. `encoding` is tried after UTF-8. `column` is where its names are."""

    format: TableFormat
    sheet: str | None = None
    column: Annotated[int, Meta(ge=0)] | None = None


class MatchesRequest(ColumnRequest, kw_only=True):
    list: ListUpload


class MatchesFile(MatchesRequest, kw_only=True):
    as_xlsx: bool = False


class DuplicatesFile(ColumnRequest, kw_only=True):
    as_xlsx: bool = False


class Findings(Struct):
    """`counts` are those that the command gives. `rows` has the first of `total` findings, as text."""

    counts: dict[str, int]
    headings: list[str]
    rows: list[list[str]]
    total: int
    notes: list[str]


class Progress(Struct):
    """`share` of this `stage` is done. Both are null for a request that has told of none, or is over."""

    stage: str | None = None
    share: float | None = None


class About(Struct):
    """`types` are the name model's. A span has one of `span_types` and one of `span_fine_types`.

    `identifier_types` and `expression_types` are found on request. `large` is true under `--large`.
    `words` says what each of them means, and `colours` numbers its colour on the page.
    """

    version: str
    types: list[str]
    span_types: list[str]
    span_fine_types: list[str]
    identifier_types: list[str]
    expression_types: list[str]
    large: bool
    words: dict[str, str]
    colours: dict[str, int]
    max_file_bytes: int
    max_names: int
    max_corrected_characters: int


class Health(Struct):
    status: Literal["ok"]


class Problem(Struct):
    detail: str
