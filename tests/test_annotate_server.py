"""Who may reach the page, and the command as a real process."""

import http.client
import json
import subprocess
import time
from urllib.parse import urlsplit

import pytest
from annotating import GOLD, STORY, opened, saved, serving
from helpers import BIN, refused


def request(address, path="", body=None, **headers):
    url = urlsplit(address)
    connection = http.client.HTTPConnection(url.netloc, timeout=60)
    headers = {"Origin": f"http://{url.netloc}"} | headers
    connection.request(
        "GET" if body is None else "POST",
        path if path.startswith("/") else url.path + path,
        body if body is None or isinstance(body, str) else json.dumps(body),
        {name: value for name, value in headers.items() if value},
    )
    response = connection.getresponse()
    response.body = response.read()
    connection.close()
    return response


def call(address, name, **values):
    response = request(address, f"api/{name}", values)
    assert response.status == 200, response.body
    return json.loads(response.body)


@pytest.fixture
def server(write):
    write("story.txt", STORY)
    with opened() as session, serving(session) as server:
        yield server


def test_only_the_page_itself_is_answered(server):
    address = server.address
    assert address.startswith("http://127.0.0.1:")
    page = request(address, Origin=None)
    assert page.status == 200
    assert "default-src 'none'" in page.headers["content-security-policy"]
    tunnel = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    assert request(address, "api/status", {}, **tunnel).status == 200
    for path in ("/", "/main.js", "/api/status", "/wrong/", "/%C3%A9/"):
        assert request(address, path).status == 403
    assert request(address, Host="example.org", Origin=None).status == 403
    for origin in ("http://example.org", "http://127.0.0.1:1", "null", None):
        assert request(address, "api/status", {}, Origin=origin).status == 403
    for path in ("story.txt", "../app.py", "..%2Fapp.py", "..%5Capp.py"):
        assert request(address, path).status == 404


def test_the_browsers_address_works_once(server, monkeypatch):
    given = []
    monkeypatch.setattr("webbrowser.open", given.append)
    server.open_browser()
    while not given:
        time.sleep(0.01)
    assert request(given[0]).headers["location"] == urlsplit(server.address).path
    assert request(given[0]).status == 403


@pytest.mark.parametrize(
    ("name", "body", "status"),
    [
        ("decide", "not JSON", 400),
        ("decide", {"decisions": [{"ref": 1}]}, 400),
        ("current", {}, 400),
        ("skip", {"ref": {"start": 10**30, "word": -1, "stamp": 0}}, 409),
        ("export", {"suffix": "/../x"}, 422),
    ],
)
def test_a_faulty_request_gets_a_message(server, name, body, status):
    response = request(server.address, f"api/{name}", body)
    assert (response.status, list(json.loads(response.body))) == (status, ["error"])


def test_a_port_that_is_taken(server):
    command = "annotate", "story.txt", "-o", "other.conllu", "--port", urlsplit(server.address).port
    assert "is taken" in refused(*command, status=2)


def test_the_command_learns_by_itself_and_a_kill_loses_nothing(write):
    write("story.txt", STORY)
    command = [BIN / "lrtag", "annotate", "story.txt", "-o", GOLD, "--no-open"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        try:
            address = process.stdout.readline().strip()
            kat = call(address, "sentence")["sentence"]["words"][1]
            call(address, "decide", decisions=[{"ref": kat["ref"], "field": "upos", "label": "X"}])
            while not (status := call(address, "status"))["has_model"]:
                assert not status["training_fault"]
                time.sleep(0.2)
        finally:
            process.kill()
        process.communicate(timeout=60)  # the pipes close once the workers have ended too
    assert saved() == ["kat/X"]
    with subprocess.Popen(command, **pipes) as process:
        try:
            assert call(process.stdout.readline().strip(), "status")["words"] == 1
        finally:
            process.terminate()
        errors = process.communicate(timeout=60)[1]
    assert process.returncode == 0
    assert errors.endswith("Stopped. The same command goes on from here.\n")
    assert "Traceback" not in errors
