"""Language codes, and which of an entity's names each language gets."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

DEFAULT_LANGUAGE = "mul"
# Codes whose first part is not their language. Bokmål is `no` in onoma's training data.
_IRREGULAR = {
    "bat-smg": "sgs",
    "fiu-vro": "vro",
    "map-bms": "map-bms",
    "nb": "no",
    "roa-rup": "rup",
    "roa-tara": "roa-tara",
    "simple": "en",
    "zh-classical": "lzh",
    "zh-min-nan": "nan",
    "zh-yue": "yue",
}

NamesByLanguage = Mapping[str, Sequence[str]]


@lru_cache(maxsize=4096)
def language_of(code: str, keep_variants: bool = False) -> str:
    """A code in lower case, and by default without its script or region."""
    code = code.strip().lower().replace("_", "-")
    return code if keep_variants else _IRREGULAR.get(code) or code.partition("-")[0]


@dataclass(frozen=True)
class NameChoice:
    """No `languages` means all of them."""

    languages: Sequence[str] = ()
    aliases: bool = True
    keep_variants: bool = False

    def odd_codes(self) -> list[str]:
        """Those not shaped like a language code. A base of one's own may still use them."""
        return [code for code in self.languages if not re.fullmatch("[a-z]{2,3}(-.+)?", language_of(code))]

    def choose(self, kinds: Iterable[NamesByLanguage]) -> dict[tuple[str, str], None]:
        """The distinct pairs of language and name, in order. Labels and aliases default separately."""
        chosen: dict[tuple[str, str], None] = {}
        for names in kinds:
            if not self.languages:
                for code, texts in names.items():
                    language = language_of(code, self.keep_variants)
                    for text in texts:
                        chosen[language, text] = None
                continue
            found: dict[str, list[str]] = {}
            for code, texts in names.items():
                found.setdefault(language_of(code, self.keep_variants), []).extend(texts)
            for code in self.languages:
                language = language_of(code, self.keep_variants)
                for text in found.get(language) or found.get(DEFAULT_LANGUAGE) or []:
                    chosen[language, text] = None
        return chosen
