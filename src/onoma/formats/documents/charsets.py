"""Decoding text in the charset that a mail or a web page declares, as browsers and mail programs do."""

import codecs
import re
import warnings
from contextlib import suppress

import webencodings

from onoma.errors import EncodingError, InputWarning, Option, Remedy
from onoma.formats.files import decode

# Browsers' decoders of these take more than Python's of the same name.
_WIDER = {"gbk": "gb18030", "iso2022_jp": "iso2022_jp_ext"}
_BYTE_ORDER_MARKS = {codecs.BOM_UTF8: "utf-8-sig", codecs.BOM_LE: "utf-16", codecs.BOM_BE: "utf-16"}
_STRAY_BYTES = re.compile("[\udc80-\udcff]+")
_MOST_ACCENTS_IN_A_ROW = 4
_SHORT = 100  # bytes, so few that East Asian text may be valid UTF-8 by chance


def codec_of(charset: str) -> str | None:
    """Look a charset up in the WHATWG table, and else among Python's, since mail also has UTF-7."""
    with suppress(LookupError, ValueError):
        known = webencodings.lookup(charset)
        codec = known.codec_info.name if known and known.name != "replacement" else charset
        "".encode(codec)  # unlike a look-up, this refuses codecs that are not for text
        return _WIDER.get(codec, codec)
    return None


def decode_declared(data: bytes, charset: str, name: str, encoding: str) -> str:
    """Decode text, with a warning if its charset is wrong. `encoding` is the user's, for such text.

    Valid UTF-8 is taken for that whatever is declared, since text that is saved again keeps its declaration.
    """
    declared = codec_of(charset)
    is_doubtful = data.isascii() or (len(data) < _SHORT and declared and "あ".encode(declared, "ignore"))
    marked = [codec for mark, codec in _BYTE_ORDER_MARKS.items() if data.startswith(mark)]
    for codec in filter(None, [*marked, declared if is_doubtful else None, "utf-8", declared]):
        with suppress(UnicodeError):
            return data.decode(codec)
    with suppress(EncodingError):
        return decode(data, name, encoding)
    fault = f"is not {charset!r} text, as it declares" if charset else "is not UTF-8, and declares no charset"
    remedy = Remedy("{} if you know the right one", Option("encoding"))
    # Western text has its accents here and there. Any other would be nonsense, in which no name is found.
    text = data.decode(errors="surrogateescape")
    if any(len(run[0]) > _MOST_ACCENTS_IN_A_ROW for run in _STRAY_BYTES.finditer(text)):
        raise EncodingError(f"{name} {fault}", remedy)
    warnings.warn(InputWarning(f"{name} {fault}: it was read as cp1252", remedy), stacklevel=1)
    return _STRAY_BYTES.sub(
        lambda run: run[0].encode(errors="surrogateescape").decode("cp1252", "replace"), text
    )
