from hypothesis import given, settings
from hypothesis import strategies as st

from onoma._kernels.inflection import Stemmer

REPLACED = {"": {"்", "σ"}, "a": {""}, "nak": {""}, "ba": {"", "a"}, "ом": {"", "а"}, "ிடம்": {"்"}, "ை": {""}}
PARTS = [*"abnkwомаσςசன்ைி", *REPLACED]


def reference(word, shortest_latin):
    shortest = shortest_latin if word.isascii() else 2 if word >= "\u0900" else 3
    forms = [word, *([word[1:]] if word[:1] == "w" and len(word) > shortest else [])]
    for cut in range(len(word), 1, -1):
        for replaced in sorted(REPLACED.get(word[cut:], ())):
            is_in_script = cut < len(word) or ord(replaced) // 128 == ord(word[-1]) // 128
            if is_in_script and cut + len(replaced) >= shortest:
                forms.append(word[:cut] + replaced)
    return tuple(dict.fromkeys(forms))


@settings(derandomize=True, max_examples=1000, deadline=None)
@given(st.lists(st.sampled_from(PARTS), max_size=6).map("".join), st.sampled_from([3, 4]))
def test_a_word_has_the_forms_of_the_reference(word, shortest_latin):
    assert Stemmer(REPLACED, "w", shortest_latin).forms(word) == reference(word, shortest_latin)
