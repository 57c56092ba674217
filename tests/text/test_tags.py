import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onoma.errors import InputError
from onoma.text.tags import spans_to_tags, tags_to_spans


@pytest.mark.parametrize(
    "tags",
    [
        "B-PER I-PER B-PER O B-ORG-PP",
        "I-PER I-PER B-PER O I-ORG-PP",
        "B-PER E-PER S-PER O S-ORG-PP",
        "B-PER L-PER U-PER O U-ORG-PP",
        "B-PER E-PER I-PER O E-ORG-PP",
    ],
)
def test_every_scheme_gives_the_same_spans(tags):
    assert tags_to_spans(tags.split()) == [(0, 2, "PER"), (2, 3, "PER"), (4, 5, "ORG-PP")]


def test_a_change_of_type_opens_a_span():
    assert tags_to_spans(["B-PER", "I-LOC"]) == [(0, 1, "PER"), (1, 2, "LOC")]


@pytest.mark.parametrize("tag", ["PER", "B-", "", "X-PER"])
def test_what_is_not_a_tag_is_refused(tag):
    with pytest.raises(InputError, match="is not a tag"):
        tags_to_spans([tag])


@pytest.mark.parametrize("spans", [[(0, 4, "A")], [(1, 1, "A")], [(-1, 1, "A")], [(0, 2, "A"), (1, 3, "A")]])
def test_impossible_spans_are_refused(spans):
    with pytest.raises(InputError):
        spans_to_tags(spans, 3)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from(["O", "B-A", "I-A", "E-A", "S-A", "B-B", "I-B"])))
def test_spans_survive_becoming_tags(tags):
    spans = tags_to_spans(tags)
    assert tags_to_spans(spans_to_tags(spans, len(tags))) == spans
