"""What `find_identifiers` finds and leaves, and which identifiers `identifier_key` takes for one."""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onoma.identifiers import FINE_TYPES, TYPES, find_identifiers, identifier_key

LINES = Path(__file__).with_name("examples.txt").read_text("utf-8").splitlines()
EXAMPLES = [line.replace("⏎", "\n") for line in LINES if line and not line.startswith("#")]


def unmarked(example):
    return re.sub(r"«\S+ |»", "", example)


def replaced(text, replacement, field=""):
    for start, end, kind in reversed(find_identifiers(text, field)):
        text = text[:start] + replacement(kind, text[start:end]) + text[end:]
    return text


def marked(text, field=""):
    return replaced(text, "«{} {}»".format, field)


@pytest.mark.parametrize("example", EXAMPLES)
def test_an_example_is_found_as_it_is_marked(example):
    assert marked(unmarked(example)) == example


@pytest.mark.parametrize("example", EXAMPLES)
def test_a_masked_copy_has_nothing_more_to_find(example):
    for mask in (
        lambda kind, _: f"[{kind}]",
        lambda kind, _: f"[{kind}_12345]",
        lambda _, own: "█" * len(own),
    ):
        assert find_identifiers(replaced(unmarked(example), mask)) == []


@pytest.mark.parametrize("zero", "०০੦௦౦൦")
def test_the_digits_of_every_script_are_read(zero):
    digits = {ord("0") + digit: ord(zero) + digit for digit in range(10)}
    example = "«PHONE +91 98765 43210», «ID-AADHAAR 2345 6789 0123», 12.03.2020, ₹12,34,567".translate(digits)
    assert marked(unmarked(example)) == example


@pytest.mark.parametrize(
    ("field", "example"),
    [
        ("phone", "«PHONE 5550132»"),
        ("Tel.", " «PHONE 45 67 89» "),
        ("Phone 2", "«PHONE 2345678.0»"),
        ("Telefon (privat)", "«PHONE 456789» oder «PHONE 456780»"),
        ("मोबाइल", "«PHONE २३४५६७८»"),
        ("patient_id", "«ID-PATIENT 17»"),
        ("customerNumber", "«ID K-17»"),
        ("Número de cliente", "«ID 4711»"),
        ("pan", "«ID-PAN ABCD1234»"),
        ("ip", "«ID-IP 8.8.8.8»"),
        ("postcode", "«ADDRESS 2019»"),
        ("address_line_1", "«ADDRESS Rose Cottage»"),
        ("Anschrift", "«ADDRESS Lindenhof 4, Kleinau»"),
        ("address", "«EMAIL rose@example.com»"),
        ("username", "«USER rose»"),
        ("username", "«EMAIL rose@example.com»"),
        ("user", "«USER rkitchen»"),
        ("created_by", "«USER r.kitchen»"),
        ("password", "«ID-SECRET correct horse»"),
        ("pin", "«ID-SECRET 4821»"),
        ("pincode", "«ADDRESS 560038»"),
        ("notes", "call «PHONE 555 0132»"),
        ("amount", "paid by «ID-CARD 4111 1111 1111 1111»"),
        ("id", "«PHONE 9876543210»"),
        ("id", "123456"),
        ("row_id", "123456"),
        ("phone", "unknown"),
        ("phone", "[PHONE_1]"),
        ("address", "[ADDRESS], ███"),
        ("username", "N/A"),
        ("phone_type", "12345"),
        ("email address", "none given"),
        ("account_status", "active"),
        ("card", "Visa"),
        ("mobile", "true"),
        ("date", "20200312"),
        ("order_total", "123456789"),
        ("amount", "9876543210"),
        ("Amount (INR)", "9876543210"),
        ("population", "83166711"),
        ("timestamp", "20240301101532123"),
        ("surname", "Price"),
    ],
)
def test_a_field_speaks_for_its_value(field, example):
    assert marked(unmarked(example), field) == example


@pytest.mark.parametrize(
    ("kind", "spellings"),
    [
        ("EMAIL", ["Rose.K@Example.com", "rose.k@example.com"]),
        ("USER", ["@Rose_K", "rose_k"]),
        ("PHONE", ["+44 (0)20 7946 0958", "+44-20-7946-0958", "+४४२०७९४६०९५८"]),
        ("ID-IBAN", ["NL91 ABNA 0417 1643 00", "nl91abna0417164300"]),
        ("ID-MAC", ["AC-DE-48-00-11-22", "ac:de:48:00:11:22"]),
        ("ADDRESS", ["400 001", "४००००१"]),
        ("ADDRESS", ["Hauptstraße 5a,\n10115 Berlin", "HAUPTSTRASSE 5 A, 10115 BERLIN"]),
    ],
)
def test_spellings_of_one_identifier_have_one_key(kind, spellings):
    assert len({identifier_key(spelling, kind) for spelling in spellings}) == 1


@pytest.mark.parametrize(
    ("kind", "one", "other"),
    [
        ("EMAIL", "an-na@example.com", "anna@example.com"),
        ("USER", "ann.a", "an.na"),
        ("PHONE", "555 0132 x1", "555 01321"),
        ("PHONE", "+31 20 123456", "3120123456"),
        ("ID-IP", "1.11.1.1", "11.1.1.1"),
        ("ID-CASE", "12/345", "123/45"),
        ("ADDRESS", "Calle Mayor 1, 23", "Calle Mayor 12, 3"),
        ("ADDRESS", "1-23", "12-3"),
    ],
)
def test_different_identifiers_have_different_keys(kind, one, other):
    assert identifier_key(one, kind) != identifier_key(other, kind)


def test_every_fine_type_has_a_type():
    assert {kind.partition("-")[0] for kind in FINE_TYPES} == set(TYPES)


PIECES = sorted({piece for example in EXAMPLES for piece in re.findall(r"\w+|\W", unmarked(example))})


@settings(max_examples=500, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(PIECES) | st.sampled_from(" \n:=@/.,-(+"), max_size=30).map("".join),
    st.sampled_from(["", "phone", "patient_id", "address", "username", "amount", "zip"]),
)
def test_spans_are_in_order_and_do_not_overlap(text, field):
    done = 0
    for start, end, kind in find_identifiers(text, field):
        assert done <= start < end <= len(text) and kind in (*FINE_TYPES, "PER")
        assert text[start:end] == text[start:end].strip()
        done = end
