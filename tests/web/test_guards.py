import http.client
import os
import signal
import sys

import pytest
from made_up_corpus import onoma

from onoma.web import limits

JSON = {"Content-Type": "application/json"}


@pytest.fixture
def connection(api):
    opened = http.client.HTTPConnection(api.base_url.host, api.base_url.port, timeout=10)
    yield opened
    opened.close()


def assert_too_large(connection):
    response = connection.getresponse()
    assert response.status == 413
    assert f"{limits.BODY_BYTES:,} bytes" in response.read().decode()


def test_a_stated_length_is_refused_before_any_of_the_body(connection):
    connection.request("POST", "/v1/tag", headers=JSON | {"Content-Length": limits.BODY_BYTES + 1})
    assert_too_large(connection)


def test_chunks_are_refused_before_their_end(connection):
    connection.request("POST", "/v1/classify", headers=JSON | {"Transfer-Encoding": "chunked"})
    for _ in range(11):
        connection.send(b"%x\r\n%s\r\n" % (limits.BODY_BYTES // 10, b" " * (limits.BODY_BYTES // 10)))
    assert_too_large(connection)


def test_a_client_that_sends_all_before_it_reads_learns_the_cause(connection):
    connection.request("POST", "/v1/tag", b" " * 3 * limits.BODY_BYTES, JSON | {"Connection": "close"})
    assert_too_large(connection)


def test_a_body_at_the_limit_is_answered(api):
    body = b'{"names": []}'.ljust(limits.BODY_BYTES)
    assert api.post("/v1/classify", content=body, headers=JSON).status_code == 200


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:8000", "Origin": "http://localhost:8000"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Host": "ONOMA.test:8000"}, 200),
        ({"Origin": "https://onoma.test"}, 200),
        ({"Host": "other.test", "Origin": "http://other.test"}, 403),
        ({"Host": "127.0.0.1.other.test"}, 403),
        ({"Origin": "http://other.test"}, 403),
        ({"Origin": "http://127.0.0.1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Content-Type": "text/plain"}, 415),
    ],
)
def test_only_programs_and_the_servers_own_page_may_ask(api, headers, status):
    response = api.post("/v1/classify", content=b'{"names": []}', headers=JSON | headers)
    assert response.status_code == status
    assert "access-control-allow-origin" not in response.headers


@pytest.mark.parametrize("path", ["/../app.py", "/%2e%2e/app.py", "/page/main.js", "/docs", "/redoc"])
def test_nothing_but_the_page_is_served(connection, path):
    connection.request("GET", path)
    assert connection.getresponse().status == 404


def test_nothing_is_logged_or_kept_even_after_a_fault(start_server, tmp_path):
    fault = "import onoma; onoma.Tagger.weigh_tokens = lambda self, texts, *_: int(next(texts))"
    with start_server(prelude=fault, env=os.environ | {"TMPDIR": str(tmp_path)}) as (process, client):
        table = {"file": "bmFtZQpTZWNyZXQK", "format": "csv", "column": 0, "as_xlsx": True}
        responses = [
            client.post("/v1/classify?Secret", json={"names": ["Secret"]}),
            client.post("/v1/classify", json={"Secret": 1}),
            client.post("/v1/table/typed", json=table),
            client.post("/v1/tag", json={"texts": ["Secret"]}),
            client.get("/health"),
        ]
        assert [response.status_code for response in responses] == [200, 422, 200, 500, 200]
        assert not list(tmp_path.iterdir())
        process.send_signal(signal.SIGINT)
        log = process.communicate(timeout=10)[0]
    assert log.startswith("ValueError") and log.endswith("Interrupted.\n")
    assert "Secret" not in log


def test_a_port_in_use_is_one_line(api):
    result = onoma("serve", "--port", api.base_url.port)
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert f"port {api.base_url.port} is in use" in result.stderr


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.delitem(sys.modules, "onoma.web")
    monkeypatch.setitem(sys.modules, "fastapi", None)
    result = onoma("serve", "--port", 0)
    assert result.exit_code == 1
    assert 'needs the "serve" extra' in result.stderr
