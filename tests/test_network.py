"""Slack, GitHub and the model, from behind a proxy and a company's own certificate authority."""

import hashlib
import os
import shutil
import ssl
import subprocess
import sys

import pytest
from flask import Flask, request

from tests.support import unshare
from tests.support.networks import HOST, serving_https, socks_proxy
from totalrecall.plugins import deliveries
from totalrecall.plugins.deliveries import TryLater

REVISION, FILE = "a" * 40, b"{}"
FETCH = """import pathlib
from totalrecall.search.embedder import Embedder
from totalrecall.settings import DEFAULT_MODEL
Embedder(DEFAULT_MODEL, pathlib.Path("models")).fetch()"""


def service(path):
    """Any address answers. Those that the model hub's client asks for describe a model of one file."""
    if "Authorization" in request.headers or path.startswith("closed/"):
        return "", 401
    if "/tree/" in path:
        return [{"type": "file", "path": "tokenizer.json", "size": len(FILE), "oid": hashlib.sha1(FILE).hexdigest()}]
    if path.startswith("api/"):
        return {"id": "a/b", "sha": REVISION, "siblings": [{"rfilename": "tokenizer.json"}]}
    return FILE, {"X-Repo-Commit": REVISION, "ETag": f'"{hashlib.sha1(FILE).hexdigest()}"', "X-Host": request.host}


@pytest.fixture
def authority(tmp_path):
    return tmp_path / "authority.pem"


@pytest.fixture
def proxy(authority, monkeypatch):
    app = Flask(__name__)
    app.route("/<path:path>")(service)
    with serving_https(app, authority) as server, socks_proxy(server.server_port) as proxy:
        monkeypatch.setenv("ALL_PROXY", f"socks5://{proxy.address}")
        yield proxy


@pytest.fixture
def trusted(authority, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(authority))


def call(host):
    return deliveries.request("Slack", "GET", f"https://{host}/hook").headers["X-Host"]


@pytest.mark.parametrize(("name", "scheme"), [("ALL_PROXY", "socks"), ("HTTPS_PROXY", "socks5h")])
def test_a_delivery_goes_through_a_socks_proxy(proxy, trusted, monkeypatch, name, scheme):
    monkeypatch.setenv("ALL_PROXY", f"socks4://{proxy.address}")
    monkeypatch.setenv(name, f"{scheme}://{proxy.address}/")
    assert (call(HOST), proxy.asked) == (HOST, [HOST])


def test_loopback_never_goes_through_a_proxy(proxy, trusted, request):
    hosts = [f"{name}:{proxy.target_port}" for name in ("localhost", "127.0.0.1")]
    assert list(map(call, hosts)) == hosts
    assert request.getfixturevalue("worker").call("GET", "/health")
    assert proxy.asked == []


@pytest.mark.parametrize(
    ("variables", "remedy"),
    [
        ({}, "add its authority to the system's store"),
        ({"SSL_CERT_FILE": "missing.pem"}, "Correct or unset SSL_CERT_FILE"),
        ({"ALL_PROXY": "socks4://me:secret@127.0.0.1"}, "^A socks4 proxy cannot be used. Set HTTPS_PROXY"),
    ],
)
def test_a_failure_names_its_remedy(proxy, monkeypatch, variables, remedy):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(TryLater, match=remedy):
        call(HOST)


def test_the_model_and_a_delivery_trust_the_systems_store(proxy, authority, tmp_path, monkeypatch, require):
    """The store is changed in a mount namespace, for one process alone."""
    require(shutil.which("unshare") and not subprocess.run([*unshare("--mount"), "true"]).returncode, "no namespaces")
    store = require(ssl.get_default_verify_paths().cafile, "this Python's store is not one file")
    monkeypatch.setenv("HF_ENDPOINT", f"https://{HOST}")
    monkeypatch.delenv("HF_HUB_OFFLINE")
    script = f"{FETCH}\nfrom totalrecall.plugins.deliveries import request\nrequest('Slack', 'GET', 'https://{HOST}/x')"
    inside = ["sh", "-ec", 'mount --bind "$0" "$1"; "$2" -c "$3"', authority, os.path.realpath(store)]
    done = subprocess.run([*unshare("--mount"), *inside, sys.executable, script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert [file.read_bytes() for file in tmp_path.glob("models/*/snapshots/*/tokenizer.json")] == [FILE]
    assert set(proxy.asked) == {HOST}


@pytest.mark.parametrize(("path", "said"), [("", ""), ("/closed", "(it answered 401)")])
def test_the_download_sends_no_token_and_names_the_cause_of_a_failure(proxy, trusted, monkeypatch, path, said):
    monkeypatch.setenv("HF_TOKEN", "stale")
    monkeypatch.setenv("HF_ENDPOINT", f"https://{HOST}{path}")
    monkeypatch.delenv("HF_HUB_OFFLINE")
    done = subprocess.run([sys.executable, "-c", FETCH], capture_output=True, text=True)
    assert (done.returncode, said in done.stderr) == (bool(said), True), done.stderr
