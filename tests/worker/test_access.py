import re

import pytest

from totalrecall.worker.proof import Proofs

OPEN = {"/", "/health", "/static/1", "/api/docs", "/api/docs/openapi.json", "/ui/access", "/ui/proof"}


def test_every_data_route_needs_the_token(app):
    client = app.test_client()
    for rule in app.url_map.iter_rules():
        path = re.sub(r"<[^>]+>", "1", rule.rule)
        for method in rule.methods:
            for headers in ({}, {"X-Worker-Token": "wrong"}, {"Authorization": "Bearer é"}):
                status = client.open(path, method=method, headers=headers).status_code
                assert (status == 401) == (path not in OPEN), (method, path)


def test_a_bearer_header_or_the_setting_lets_a_script_in(app, core):
    client = app.test_client()
    assert client.get("/api/status", headers={"Authorization": "Bearer test-token"}).status_code == 200
    core.config.set("worker.requireToken", False)
    assert client.get("/api/status").status_code == 200
    assert client.get("/api/status", headers={"Origin": "https://site.example"}).status_code == 403


@pytest.mark.parametrize("path", ["/", "/health", "/api/status", "/ws"])
@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://site.example"},
        {"Origin": "http://localhost:8080"},
        {"Origin": "null"},
        {"Host": "site.example"},
        {"Host": "localhost.site.example"},
    ],
)
def test_other_web_pages_are_refused(api, path, headers):
    response = api.get(path, headers=headers)
    assert response.status_code == 403
    assert "Access-Control-Allow-Origin" not in response.headers


def test_a_pages_pass_opens_one_run_of_the_worker_and_no_proof_gives_it_away(app):
    client, ours = app.test_client(), app.extensions["totalrecall"].proofs.page_pass
    answer = client.get(f"/ui/proof?challenge={'0' * 32}").json
    for offered in (ours, Proofs("test-token").page_pass, *answer.values()):
        assert (client.get("/api/status", headers={"X-Worker-Token": offered}).status_code == 200) == (offered == ours)
    assert client.get("/ui/proof?challenge=short").status_code == 400


def test_a_ticket_works_once_and_not_for_long(app, clock):
    tickets = app.extensions["totalrecall"].tickets
    first, second = tickets.issue(), tickets.issue()
    assert [tickets.redeem(first), tickets.redeem(first)] == [True, False]
    clock.advance(seconds=31)
    assert not tickets.redeem(second)
