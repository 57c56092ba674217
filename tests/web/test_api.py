import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from made_up_documents import SAME_EVERYWHERE

from onoma import Masker, NameList, Tagger, match, mentions
from onoma.web import limits

NAMES = ["Anna Berg", "झील बड़ी", "", None, "Qwx Limited", "a\0b"]


@pytest.mark.parametrize(
    "options", [{}, {"types": ["org", "PER"]}, {"min_confidence": 0.999}, {"adapt": True}]
)
def test_names_get_the_librarys_answers(api, classifier, options):
    expected = [answer._asdict() for answer in classifier.classify(NAMES, **options)]
    assert api.post("/v1/classify", json={"names": NAMES, **options}).json() == {"predictions": expected}


def test_listed_names_get_their_types(api):
    question = {"names": ["ANNA BERG"], "name_list": {"Anna Berg": "STAFF"}}
    assert api.post("/v1/classify", json=question).json()["predictions"] == [
        {"type": "STAFF", "confidence": 1}
    ]


def test_further_ranks_come_as_alternatives(api, classifier):
    known, empty = api.post("/v1/classify", json={"names": ["Lake Q", ""], "top": 3}).json()["predictions"]
    types = [rank["type"] for rank in [known, *known["alternatives"]]]
    assert types == classifier.rank(["Lake Q"], 3).types[0].tolist()
    assert empty == {"type": None, "confidence": None, "alternatives": []}


def test_texts_get_the_librarys_spans(api, models):
    texts = ["😀. Omar Lind joined Bank of Oslo.", "", None]
    found = list(Tagger.load(models / "tagger.model").tag_many(texts))
    assert found[0]
    expected = [{"spans": [span._asdict() for span in spans]} for spans in found]
    assert api.post("/v1/tag", json={"texts": texts}).json() == {"documents": expected}


def test_texts_get_only_the_types_asked_for(api):
    question = {"texts": ["Anna Berg visited Gent."], "types": ["LOC"]}
    (document,) = api.post("/v1/tag", json=question).json()["documents"]
    assert [span["text"] for span in document["spans"]] == ["Gent"]
    assert "unknown type 'DRUG'" in api.post("/v1/tag", json=question | {"types": ["DRUG"]}).text


def test_texts_take_a_least_confidence_and_a_list_of_names(api):
    question = {"texts": ["Anna Berg visited Gent."], "min_confidence": 1, "name_list": {"GENT": "CLUB"}}
    (document,) = api.post("/v1/tag", json=question).json()["documents"]
    assert [(span["text"], span["type"]) for span in document["spans"]] == [("Gent", "CLUB")]


def test_mentions_are_the_librarys(api, models):
    texts, listed = ["Anna Berg visited Gent. Anna Berg visited Lima.", None, "Anna Berg"], {"Lima": "PER"}
    tagger = Tagger.load(models / "tagger.model")
    expected = mentions(texts, model=tagger, types=["PER"], name_list=NameList(listed))
    question = {"texts": texts, "types": ["PER"], "name_list": listed, "passages": 2}
    entities = api.post("/v1/mentions", json=question).json()["entities"]
    assert [tuple(own.values())[:-1] for own in entities] == [own[:6] for own in expected]
    assert [(own["name"], len(own["passages"])) for own in entities] == [("Anna Berg", 2), ("Lima", 1)]
    assert entities[0]["passages"][1]["before"] == "Anna Berg visited Gent. "


def test_masked_texts_are_the_librarys_and_each_request_numbers_anew(api, models):
    texts = ["Mei Holm visited Gent.", "Anna Berg visited Lima.", "Omar Lind visited Gent."]
    listed = {"Omar Lind": "OTHER"}
    for some in (texts, texts[1:]):
        masker = Masker(Tagger.load(models / "tagger.model"), style="numbered", name_list=NameList(listed))
        answer = api.post("/v1/mask", json={"texts": some, "style": "numbered", "name_list": listed}).json()
        assert answer == {"texts": list(masker.mask_many(some))}
    assert answer["texts"] == ["[PER_1] visited Lima.", texts[2]]


def test_only_dates_and_amounts_have_a_value(shipped_api):
    question = {"texts": ["Lena Ortiz paid €5m today."], "types": ["all"]}
    [document] = shipped_api.post("/v1/tag", json=question).json()["documents"]
    assert [span.get("value", "absent") for span in document["spans"]] == ["absent", "5000000 EUR", None]
    entities = shipped_api.post("/v1/mentions", json=question).json()["entities"]
    assert {own["type"]: own["value"] for own in entities if "value" in own} == {
        "MONEY": "5000000 EUR",
        "DATE": None,
    }


def test_the_shipped_tagger_gives_the_librarys_answers_and_a_key_brings_the_names_back(shipped_api):
    def ask(job, **question):
        return shipped_api.post(f"/v1/{job}", json=question).json()

    found = ask("mentions", texts=SAME_EVERYWHERE)["entities"]
    assert [(own["name"], own["mentions"]) for own in found] == [
        (own.name, own.mentions) for own in mentions(SAME_EVERYWHERE)
    ]
    first = ask("mask", texts=SAME_EVERYWHERE, key=True)
    assert first["texts"] == list(Masker(style="numbered").mask_many(SAME_EVERYWHERE))
    second = ask("mask", texts=["Omar Lind met Devlin Brightwater."], key=first["key"])
    assert second["texts"] == ["[PER_4] met [PER_2]."]
    assert ask("unmask", texts=["PER_4, [PER_1], [PER_9]"], key=second["key"]) == {
        "texts": ["Omar Lind, Lena Ortiz, [PER_9]"],
        "unknown": ["PER_9"],
    }
    assert ask("mask", texts=["Ask Omar Lind."], key=True)["texts"] == ["Ask [PER_1]."]  # it keeps no key
    assert shipped_api.post("/v1/unmask", json={"texts": [""], "key": {}}).status_code == 422


def test_spellings_that_the_model_cannot_tell_apart_have_one_key(api):
    keys = api.post("/v1/keys", json={"names": ["Zürich", " ZURICH", "Zug", None]}).json()["keys"]
    assert keys == ["zurich", "zurich", "zug", ""]


def test_empty_lists_get_empty_lists(api):
    assert api.post("/v1/classify", json={"names": []}).json() == {"predictions": []}
    assert api.post("/v1/tag", json={"texts": []}).json() == {"documents": []}


def test_clients_at_once_get_their_own_answers(api):
    def ask(number):
        names = api.post("/v1/classify", json={"names": [f"Lake {number}"] * number})
        texts = api.post("/v1/tag", json={"texts": ["Anna Berg visited Gent. " * number]})
        return names.json()["predictions"], texts.json()["documents"]

    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(ask, range(32))) == list(map(ask, range(32)))


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"", 400, "not JSON"),
        (b'{"names": ["a"', 400, "not JSON"),
        (b'{"names": ["\xff"]}', 400, "UTF-8"),
        (b'{"names": ["\\ud800 and more"]}', 400, "surrogate"),
        (b"{}", 422, "`names`"),
        (b'{"names": "Anna"}', 422, "`array`"),
        (b'{"names": ["a", 1]}', 422, "names[1]"),
        (b'{"names": ' + b"[" * 50_000, 422, "names[0]"),
        (b'{"names": [], "model": "mine.model"}', 422, "unknown field `model`"),
        (b'{"names": [], "top": 0}', 422, "top"),
        (b'{"names": [], "types": ["FISH"]}', 422, "unknown type 'FISH'"),
        (b'{"names": [' + b'"",' * limits.NAMES + b'""]}', 422, str(limits.NAMES)),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_is_told_its_cause(api, body, status, cause):
    response = api.post("/v1/classify", content=body, headers={"content-type": "application/json"})
    assert response.status_code == status
    assert cause in response.json()["detail"]


def test_health(api):
    assert api.get("/health").json() == {"status": "ok"}


def test_the_description_is_whole(api):
    response = api.get("/openapi.json")
    paths, schemas = response.json()["paths"], response.json()["components"]["schemas"]
    assert set(re.findall(r'#/components/schemas/(\w+)"', response.text)) == set(schemas)
    for name in ("classify", "keys", "tag", "mentions", "mask", "text/marked", "text/masked"):
        path = f"/v1/{name}"
        reference = paths[path]["post"]["requestBody"]["content"]["application/json"]["schema"]["$ref"]
        schema = schemas[reference.rpartition("/")[2]]
        example = {field: schema["properties"][field]["examples"][0] for field in schema["required"]}
        assert api.post(path, json=example).status_code == 200


def test_names_are_matched_as_by_the_library(api):
    question = {"names": ["अन्ना बर्ग", "O. Lind", None], "entries": ["Anna Berg", "Omar Lind", "Olga Lind"]}
    found, torn, empty = api.post("/v1/match", json=question).json()["matches"]
    assert (found["row"], found["confidence"]) == (0, match(**question)[0].confidence)
    assert (torn["name"], sorted(own["row"] for own in torn["namesakes"])) == (None, [1, 2])
    assert empty == {"name": None, "confidence": None, "row": None, "namesakes": [], "alternatives": []}
    assert api.post("/v1/match", json=question | {"ids": [1]}).status_code == 422
