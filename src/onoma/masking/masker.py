"""The public face of masking."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, tee
from typing import Any, overload

from onoma.columns import each_text
from onoma.entities.name_words import is_person
from onoma.entities.parts import Parts
from onoma.errors import InputError
from onoma.labels import OTHER
from onoma.masking.addresses import mailbox_owners
from onoma.masking.hits import LEAST_FOR_A_KNOWN_WORD, Findings, Hit, KnownNames, link_matches
from onoma.names.name_list import NameList
from onoma.tagging.selection import Selection, with_listed
from onoma.tagging.spans import Span
from onoma.tagging.tagger import Tagger, chosen_tagger, shipped_tagger
from onoma.text.matching import Words

STYLES = ("label", "numbered", "block")
BLOCK = "█"
# What lies within one line or cell. The line breaks and quote marks within a name stay.
_PIECE = re.compile(r"[^\s>](?:[^\r\n\t\f]*[^\s])?")


class Masker:
    """Hides names: those of `types`, or else people and every listed name that is not OTHER.

    `style` is "label" for `[PER]`, "numbered" for `[PER_1]`, or "block" for a block in place of each
    character. A number means the same in all that one Masker masks. Some names are missed, so this does not
    make a text anonymous. With `large`, the shipped tagger asks the large model, and misses fewer.
    """

    def __init__(
        self,
        tagger: Tagger | None = None,
        *,
        types: Iterable[str] | None = None,
        style: str = "label",
        name_list: NameList | None = None,
        large: bool = False,
    ) -> None:
        if style not in STYLES:
            raise InputError(f"style is {style!r}: use {', '.join(STYLES)}")
        self._tagger, self.style = chosen_tagger(tagger, large), style
        tagger_types = self.tagger.types_
        self._hides_all_listed = types is None
        people = [kind for kind in tagger_types if is_person(kind) or kind in self.tagger.model_.people]
        if types is None:
            types = people
            if not types:
                known = ", ".join(tagger_types)
                raise InputError(f"this tagger finds no people: say which types to mask, of {known}")
        self.selection = Selection(tagger_types, types, 0, name_list)
        self._masked_types = [kind for kind in tagger_types if self.selection.has_type(kind, kind)]
        self.person_type = next((kind for kind in people if kind in self._masked_types), None)
        """The tagger's label for people, if they are masked. A taught one may not call them PER."""
        self._numbers: dict[str, dict[str, int]] = {}

    @property
    def tagger(self) -> Tagger:
        return self._tagger or shipped_tagger()

    def mask(self, text: str) -> str:
        """The text with its names hidden."""
        return next(self.mask_many([text]))

    def mask_many(self, texts: Iterable[Any], *, numbers_each: bool = False) -> Iterator[str]:
        """What `mask` gives for each text, lazily; "" for a null. `numbers_each` numbers each text from 1."""
        for (findings,) in self.findings([text] for text in each_text(texts)):
            if numbers_each:
                self._numbers.clear()
            yield self.replace(findings.text, hits_in([findings])[0])

    def findings(self, documents: Iterable[Sequence[str]]) -> Iterator[list[Findings]]:
        """For each document, which may have several texts, as a table's row has."""
        ahead, behind = tee(documents)
        all_texts = chain.from_iterable(ahead)
        weighed = self.tagger.weigh_tokens(all_texts, self._masked_types, LEAST_FOR_A_KNOWN_WORD)
        for texts in behind:
            pairs = zip(texts, islice(weighed, len(texts)), strict=True)
            yield [self._findings(text, spans, tokens) for text, (spans, tokens) in pairs]

    def replace(self, text: str, hits: Iterable[Hit], *, block: str = BLOCK) -> str:
        """The hits are in order, and do not overlap."""
        pieces, copied = [], 0
        for hit in hits:
            for piece in _PIECE.finditer(text, hit.start, hit.end):
                pieces += [text[copied : piece.start()], self._replacement(hit, piece[0], block)]
                copied = piece.end()
        return "".join([*pieces, text[copied:]])

    def _replacement(self, hit: Hit, hidden: str, block: str) -> str:
        if self.style == "block":
            return block * len(hidden)
        if self.style == "label":
            return f"[{hit.type}]"
        numbers = self._numbers.setdefault(hit.type, {})
        return f"[{hit.type}_{numbers.setdefault(hit.entity, len(numbers) + 1)}]"

    def _findings(self, text: str, spans: list[Span], tokens: list[Span]) -> Findings:
        words = Words(text)
        listed = self.selection.listed(words)
        hidden = {span for span in listed if self._hides_all_listed and span.type != OTHER}
        spared = [span for span in listed if not (span in hidden or self.selection.keeps(span))]
        owners = mailbox_owners(text, spans, self.person_type) if self.person_type else []
        kept = filter(self.selection.keeps, [*with_listed(spans, listed), *owners])
        return Findings(words, sorted({*hidden, *kept}), tokens, spared)


def known_names(texts: Iterable[Findings]) -> KnownNames:
    parts = Parts()
    for findings in texts:
        findings.add_to(parts)
    return KnownNames(parts)


def hits_in(texts: Sequence[Findings], *others: KnownNames) -> list[list[Hit]]:
    """For each text of one document. `others` are names that are known from elsewhere."""
    known = (known_names(texts), *others)
    matches = [findings.matches(known) for findings in texts]
    if not any(matches):
        return [[] for _ in texts]
    return link_matches(matches, max(texts, key=lambda findings: len(findings.text)).words.endings)


@overload
def mask(
    text: str,
    *,
    tagger: Tagger | None = ...,
    types: Iterable[str] | None = ...,
    style: str = ...,
    name_list: NameList | None = ...,
    large: bool = ...,
) -> str: ...
@overload
def mask(
    text: None,
    *,
    tagger: Tagger | None = ...,
    types: Iterable[str] | None = ...,
    style: str = ...,
    name_list: NameList | None = ...,
    large: bool = ...,
) -> None: ...
def mask(
    text: str | None,
    *,
    tagger: Tagger | None = None,
    types: Iterable[str] | None = None,
    style: str = "label",
    name_list: NameList | None = None,
    large: bool = False,
) -> str | None:
    """The text with its names hidden. The options are those of `Masker`."""
    if not isinstance(text, str) and isinstance(text, Iterable):
        raise TypeError(f"expected one text, not {type(text).__name__}; for several, use Masker.mask_many")
    return (
        None
        if text is None
        else Masker(tagger, types=types, style=style, name_list=name_list, large=large).mask(text)
    )
