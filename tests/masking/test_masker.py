import json
import re

import polars as pl
import pytest

import onoma


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Ask Lena Ortiz.", "Ask [PER]."),
        ("Lena Ortiz left. The ortiz file, ORTIZ's desk.", "[PER] left. The [PER] file, [PER]'s desk."),
        ("Will Smith will come. The smith file is here.", "[PER] will come. The [PER] file is here."),
        ("Ludwig van Beethoven drove a van.", "[PER] drove a van."),
        ("Lena Ortiz left: lortiz@example.org", "[PER] left: [EMAIL]"),
        ("Lena Ortiz left. See https://x.org/Lena%20Ortiz/cv", "[PER] left. See https://x.org/[PER]/cv"),
        ("Lena Ortiz left. See files/ortiz_2024.pdf", "[PER] left. See files/[PER]_2024.pdf"),
        ("Jürgen Müller ging: mueller@example.org", "[PER] ging: [EMAIL]"),
        ("Jürgen Müller ging. https://x.org/M%C3%BCller", "[PER] ging. https://x.org/[PER]"),
        ("Write to priya.nair@example.org today.", "Write to [EMAIL] today."),
        ("Orbán Viktor szerint ez nem igaz. Az orbánnak sem.", "[PER] szerint ez nem igaz. Az [PER] sem."),
        ("> I spoke with Lena\r\n> Ortiz about it.", "> I spoke with [PER]\r\n> [PER] about it."),
        ("Lena Ortiz wrote in the log.\n\n- lo\n", "[PER] wrote in the log.\n\n- [PER]\n"),
        ("Ask Ann Lee at alee@example.org", "Ask [PER] at [EMAIL]"),
        ("Jürgen Müller kam. Die müllersche Villa steht.", "[PER] kam. Die [PER] Villa steht."),
        ("", ""),
        (None, None),
    ],
)
def test_each_mention_goes_and_the_rest_stays(text, masked):
    assert onoma.mask(text) == masked


def test_a_word_that_may_be_a_name_goes_though_tag_leaves_it(monkeypatch):
    tokens = [onoma.Span(4, 7, "zed", "PER", "PER", 0.3), onoma.Span(12, 15, "wye", "PER", "PER", 0.1)]
    monkeypatch.setattr(onoma.Tagger, "weigh_tokens", lambda *_: iter([([], tokens)]))
    assert onoma.mask("ask zed and wye") == "ask [PER] and wye"


def test_a_number_stands_for_one_person():
    masker = onoma.Masker(style="numbered")
    assert list(masker.mask_many(["Lena Ortiz met Omar Ortiz. Then Lena left.", "Omar Ortiz stayed."])) == [
        "[PER_1] met [PER_2]. Then [PER_1] left.",
        "[PER_2] stayed.",
    ]


def test_blocks_keep_every_offset():
    assert (
        onoma.mask("Ask Lena Ortiz in Oslo.", style="block", types=["per", "LOC"])
        == "Ask ██████████ in ████."
    )


def test_listed_names_go_unless_they_are_other():
    names = onoma.NameList({"Project Heron": "CODE", "Lena Ortiz": "OTHER", "Lind": "OTHER"})
    text = "Lena Ortiz told Omar Lind of project heron."
    assert onoma.mask(text, name_list=names) == "Lena Ortiz told [PER] of [CODE]."
    with pytest.warns(onoma.InputWarning, match="listed as CODE stay readable"):
        assert onoma.mask(text, name_list=names, types=["PER"]) == "Lena Ortiz told [PER] of project heron."
    assert onoma.mask(text, name_list=names, types=["code"]).endswith("Lind of [CODE].")


def test_a_listed_word_does_not_spare_a_longer_name_around_it():
    text, names = "Omar Lind left. The omar lind file is here.", onoma.NameList({"Lind": "OTHER"})
    assert onoma.mask(text, name_list=names) == "[PER] left. The [PER] file is here."


@pytest.mark.parametrize("label", ["PERSON", "per"])
@pytest.mark.parametrize("types", [["PER"], ["PERSON"], None])
def test_a_listed_person_is_a_person_however_that_is_spelt(label, types):
    names = onoma.NameList({"Mei Holm": label})
    masked = onoma.mask("Mei Holm met Lena Ortiz. Holm left.", name_list=names, types=types)
    assert masked == f"[{label.upper()}] met [PER]. [{label.upper()}] left."


def test_short_forms_follow_a_listed_name():
    names = onoma.NameList({"Margaret Whitcombe": "SOURCE", "Tom Baker": "PER", "Lena Ortiz": "PER"})
    masks = {
        "Margaret Whitcombe spoke. Whitcombe left.": "[SOURCE_1] spoke. [SOURCE_1] left.",
        "Margaret Whitcombe met Daniel Whitcombe. Whitcombe left.": "[SOURCE_1] met [PER_1]. [PER_2] left.",
        "I gave Tom Baker Lena Ortiz's number.": "I gave [PER_1] [PER_2]'s number.",
    }
    assert {text: onoma.mask(text, name_list=names, style="numbered") for text in masks} == masks


def test_a_name_is_known_throughout_a_long_text():
    masked = onoma.mask("Lena Ortiz left. " + "It rained all day. " * 5000 + "The ortiz file is here.")
    assert not re.search("(?i)ortiz", masked)


def test_bad_options_are_refused():
    with pytest.raises(onoma.InputError, match="style is 'stars'"):
        onoma.mask("x", style="stars")
    with pytest.raises(TypeError, match="mask_many"):
        onoma.mask(["x"])


def test_a_false_hit_is_outvoted_by_a_words_other_mentions():
    texts = ["Thanks, and best wishes to Mr Enron.", *["Shares of Enron Corp fell, and Enron was sold."] * 9]
    assert list(onoma.Masker().mask_many(texts))[1:] == texts[1:]


@pytest.mark.parametrize(
    "text",
    [
        "Meds: Zoloft, Xanax, Lyrica, Januvia, Allegra.",
        "Started Lasix and Coumadin. Circle of Willis patent.",
        "Se pautó Nolotil. Signo de Murphy positivo.",
        "Technical skills\n- Python\n- Django\n- Jenkins\n- Ansible",
    ],
)
def test_drugs_skills_and_eponyms_stay_and_the_people_beside_them_go(text):
    assert onoma.mask(f"{text}\nSigned by Dr Okafor.") == f"{text}\nSigned by Dr [PER]."


def test_an_initial_beside_a_name_is_not_outvoted():
    texts = ["But my political guru is H Kumaraswamy.", *["Vitamin H is biotin."] * 30]
    assert list(onoma.Masker().mask_many(texts))[:2] == ["But my political guru is [PER].", texts[1]]


def test_an_ordinary_word_of_a_name_stays_in_other_documents():
    texts = ["We thanked Andrew Card and Maria Días Mardones.", "Send the card.", "Volvió a los tres días."]
    assert list(onoma.Masker().mask_many(texts)) == ["We thanked [PER] and [PER].", *texts[1:]]


def test_no_vote_overrules_the_surname_of_a_sure_name():
    texts = ["We thanked Rosalind Thackeray.", *["login thackeray ok"] * 50]
    assert "hackeray" not in "".join(onoma.Masker().mask_many(texts))


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("हे पैसे सुनीताला द्या.", "हे पैसे [PER] द्या."),
        ("मी उद्या कुलकर्णींकडे जाणार आहे.", "मी उद्या [PER] जाणार आहे."),
        ("Médico: Félix Gómez Rueda NºCol: 11 11 20943.", "Médico: [PER] NºCol: [ID]."),
        ("Jane Tulloch wrote it. I am cc'ing JT and HR.", "[PER] wrote it. I am cc'ing [PER] and HR."),
        ("From: mk77 <mk77@example.org>", "From: [EMAIL] <[EMAIL]>"),
        ("Van: Jan de Wit\nOnderwerp: Antw: offerte\n", "Van: [PER]\nOnderwerp: Antw: offerte\n"),
        ("Toma Nolotil 575 mg y Sintrom 4 mg.", "Toma Nolotil 575 mg y Sintrom 4 mg."),
        ("Patient: HOLLOWAY, Margaret Anne   DOB: 03/04/1951", "Patient: [PER]   DOB: 03/04/1951"),
        ("सचिन रमेश पाटील आले. मग पाटलांनी पत्र दिले.", "[PER] आले. मग [PER] पत्र दिले."),
        ('1.2.3.4 - - "GET /" in version 2.1.0.3', '[ID] - - "GET /" in version 2.1.0.3'),
        ("Medication: Xanax, given by Maya", "Medication: Xanax, given by [PER]"),
        ("Ring us on +44 20\n7946 0958 today.", "Ring us on [PHONE]\n[PHONE] today."),
        ("> Pay to GB29 NWBK 6016 1331\r\n> 9268 19.", "> Pay to [ID]\r\n> [ID]."),
        ("Call +44 20 7946 0958\n2024 was dry.", "Call [PHONE]\n2024 was dry."),
        ("Years\n2021 2022\n2023", "Years\n2021 2022\n2023"),
        ("Ask Zoë Kettering about parking.", "Ask [PER] about parking."),
    ],
)
def test_a_name_goes_whole_and_no_further(text, masked):
    assert onoma.mask(text) == masked


def test_a_person_under_a_taught_label_goes(monkeypatch):
    patient = onoma.Span(7, 25, "Devlin Brightwater", "PATIENT", "PATIENT", 0.99)
    drug = onoma.Span(30, 39, "Metformin", "DRUG", "DRUG", 0.99)
    monkeypatch.setattr(onoma.Tagger, "types_", ["PER", "PATIENT", "DRUG"])
    monkeypatch.setattr(onoma.Tagger, "weigh_tokens", lambda *_: iter([([patient, drug], [])]))
    assert onoma.mask("We saw Devlin Brightwater for Metformin.") == "We saw [PATIENT] for Metformin."


def test_a_login_under_the_name_of_a_user_is_hidden_at_any_depth(tmp_path):
    row = {"event": {"user": {"name": "rkitchen", "role": "editor"}, "passport": {"number": "1234"}}}
    masked = {"event": {"user": {"name": "[USER]", "role": "editor"}, "passport": {"number": "[ID]"}}}
    others = {"author": {"name": "Lena Ortiz"}, "tool": {"name": "widget"}}
    (tmp_path / "a.json").write_text(json.dumps(row | others))
    onoma.mask_file(tmp_path / "a.json", tmp_path / "b.json")
    assert json.loads((tmp_path / "b.json").read_text()) == masked | others | {"author": {"name": "[PER]"}}
    pl.DataFrame([row]).write_parquet(tmp_path / "a.parquet")
    onoma.mask_file(tmp_path / "a.parquet", tmp_path / "b.parquet")
    assert pl.read_parquet(tmp_path / "b.parquet").to_dicts() == [masked]


def test_the_places_under_their_heading_stay_and_a_person_among_them_goes():
    towns, countries = ["Florence", "Charlotte", "Eugene", "Lena Ortiz"], ["Jordan", "Chad", "Israel", "Peru"]
    frame = pl.DataFrame({"home_town": towns, "Country": countries})
    assert onoma.mask(frame).to_dict(as_series=False) == {
        "home_town": [*towns[:3], "[PER]"],
        "Country": countries,
    }
    assert onoma.mask(frame, types=["LOC"])["Country"].to_list() == ["[LOC]"] * 4


@pytest.mark.parametrize("heading", ["head of state", "Secretary_of_State", "Mayor of the city"])
def test_the_holder_of_a_places_office_is_no_place(heading):
    frame = pl.DataFrame({heading: ["Macron", "Ruto", "Murmu", "Boluarte"], "name of city": ["Florence"] * 4})
    assert onoma.mask(frame).rows() == [("[PER]", "Florence")] * 4
