"""Listed names as they are written in other scripts."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from onoma.doc import Doc, Span, on_one_line
from onoma.entities.name_words import is_person, parts_of, script_of
from onoma.identifiers import TYPES as IDENTIFIER_TYPES
from onoma.labels import broader, is_standard
from onoma.names.name_list import NameList
from onoma.tagging.selection import Selection

if TYPE_CHECKING:
    from onoma.matching.matcher import Matcher

_LEAST_CONFIDENCE = 0.8  # chosen on the dev split: benchmarks/linking.py


class OtherScriptFinder:
    """Gives a listed person's type to a full name that was found, if it is theirs in another script.

    Its confidence is the matcher's. A span that fails `may_replace` is left as it was.
    """

    def __init__(
        self, selection: Selection, name_list: NameList, may_replace: Callable[[Span], bool] | None
    ) -> None:
        self._selection, self._name_list, self._may_replace = selection, name_list, may_replace

    def find(self, docs: Sequence[Doc]) -> Iterator[list[Span]]:
        by_script = defaultdict[str, list[str]](list)
        for text in dict.fromkeys(
            span.text for doc in docs for span in doc.spans if span.type not in IDENTIFIER_TYPES
        ):
            by_script[script_of(text)].append(text)
        matches = {}
        for script, texts in by_script.items():
            if _listed_outside(self._name_list, script) and (texts := list(filter(_is_full, texts))):
                found = _matcher(self._name_list, script).match(
                    map(on_one_line, texts), min_confidence=_LEAST_CONFIDENCE, threads=1
                )
                for text, (name, confidence, *_) in zip(texts, found, strict=True):
                    if name and confidence:
                        matches[text] = self._name_list.listed[name], min(confidence, 0.99)
        for doc in docs:
            spans = [
                self._selection.span(*span[:3], match[0])._replace(confidence=match[1])
                for span in doc.spans
                if (match := matches.get(span.text))
            ]
            yield list(filter(self._may_replace, spans))


def _is_full(name: str) -> bool:
    """Say whether a name has more than a surname, in scripts with and without spaces."""
    return len(parts_of(name)) > 1 or (len(name) > 2 and script_of(name) in ("CJK", "HANGUL"))


@lru_cache(32)
def _listed_outside(name_list: NameList, script: str) -> list[str]:
    """List the full names in other scripts that are people's, or that have a label of the user's own."""
    kinds = {
        label
        for label in set(name_list.listed.values())
        if is_person(label) or not is_standard(broader(label))
    }
    return [
        name
        for name, label in name_list.listed.items()
        if label in kinds and script_of(name) != script and _is_full(name)
    ]


@lru_cache(4)
def _matcher(name_list: NameList, script: str) -> "Matcher":
    from onoma.matching.matcher import Matcher

    names = _listed_outside(name_list, script)
    return Matcher(names, [repr(name_list.party_of(name) or name) for name in names])
