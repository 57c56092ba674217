"""Write the words by which run-together names are split: python recipes/name_words.py

They come from the model-written lexicon. They are committed, so that a change to it changes no answer.
"""

import regex

from onoma.labels import TYPES, coarse
from onoma.names.augmentation import lexicon
from onoma.names.segmentation import NAME_WORDS
from onoma.text.folding import fold

# The model reads the scripts that have no spaces as they are.
WORD = regex.compile(
    r"(?:(?![\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Khmer}\p{Myanmar}])[\pL\pM])+"
)
SHORTEST = 4

if __name__ == "__main__":
    entries = [
        regex.sub(r"\{\w+\}", " ", entry)
        for group in lexicon(TYPES)
        if coarse(group.label) in ("PER", "ORG", "LOC")
        for entries in (group.templates, *group.lists.values())
        for entry in entries
    ]
    words = {word for entry in fold(entries) for word in WORD.findall(entry) if len(word) >= SHORTEST}
    NAME_WORDS.write_text("".join(f"{word}\n" for word in sorted(words)), encoding="utf-8")
