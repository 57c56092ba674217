import hashlib
import uuid

import numpy as np
import pytest
from made_up_corpus import onoma as run

import onoma
from onoma.names.classifier import shipped_classifier

MODEL = shipped_classifier()
RUN_TOGETHER = {
    "ACMECARBONINDIAPRIVATELIMITED": "ORG-CO",
    "SHREEGANESHTRADERSPVTLTD": "ORG-CO",
    "KORVELTEXTILESPVT.LTD.": "ORG-CO",
    "GANESHENTERPRISES": "ORG-CO",
    "MÜLLERBAUGMBH": "ORG-CO",
    "BOULANGERIEMARTINSARL": "ORG-CO",
    "TRANSPORTESGARCIASADECV": "ORG-CO",
    "ОООРОМАШКАТОРГ": "ORG-CO",
    "UNIVERSITYOFLEEDS": "ORG-ER",
    "RAMESHKUMARSHARMA": "PER",
}
NO_NAMES = """www.ganeshtradersltd.com sales@acmetradingltd https://example.org/acmeprivatelimited
    acme_trading_ltd getCustomerServiceManager NullPointerException INTERNATIONALIZATION commadelimited
    INV20310412LTD Versicherungsgesellschaft Gründonnerstag telecommunications Ramachandrapuram
    onafhankelijkheid""".split()


@pytest.mark.parametrize(("name", "label"), RUN_TOGETHER.items())
def test_a_run_together_name_is_typed_however_it_is_asked_or_written(name, label):
    (answer,) = set(onoma.classify([name, name.lower(), f" {name.title()} "]))
    assert answer.type == label and answer.confidence > 0.9
    assert MODEL.predict([name])[0] == MODEL.rank([name], 2).types[0, 0] == label
    assert label in run("classify", name).stdout


def test_codes_addresses_and_long_words_keep_their_answers():
    hashes = [hashlib.sha1(bytes([number])) for number in range(200)]
    values = [*NO_NAMES, *(own.hexdigest() for own in hashes)]
    values += (str(uuid.UUID(bytes=own.digest()[:16])) for own in hashes)
    values += ("".join(chr(ord("A") + byte % 26) for byte in own.digest()) for own in hashes)
    assert np.array_equal(MODEL.predict_proba(values), MODEL.model_.probabilities(values))


def test_a_batch_equals_its_names_one_by_one():
    names = [None, *RUN_TOGETHER, 7, *NO_NAMES, "SHARMA" * 1000 + "LTD"]
    assert onoma.classify(names) == [onoma.classify([name])[0] for name in names]


def test_a_taught_type_is_not_overruled():
    names, types = ["SHREEGANESHTRADERSPVTLTD", "RAMESHKUMARSHARMA"], ["OTHER", "ORG"]
    assert MODEL.teach(names, types).predict(names).tolist() == types
