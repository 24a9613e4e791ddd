"""The hub's manual, run as it is written, in a fresh home."""

import os
import re
import shlex
import shutil
from pathlib import Path

import pytest
import trustme

from tests.support import CHECKOUT, cli, postgres
from tests.support.postgres import PASSWORD, sql

MANUAL = (CHECKOUT / "docs/reference/hub.md").read_text("utf-8")


@pytest.fixture
def tls_server(require, tmp_path):
    require(postgres.programs(), "PostgreSQL is not installed")
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    with postgres.running() as server:
        [(folder,)] = sql(server.url("postgres"), "SHOW data_directory")
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(key := Path(folder, "both.pem"))
        key.chmod(0o600)
        if os.geteuid() == 0:
            shutil.chown(key, "nobody")
        for setting in ("ssl = on", "ssl_cert_file = 'both.pem'", "ssl_key_file = 'both.pem'"):
            sql(server.url("postgres"), f"ALTER SYSTEM SET {setting}")
        server.stop()
        server.start()
        yield server


@pytest.mark.posix
def test_each_command_and_grant_works(tls_server, shop, memory, tmp_path, monkeypatch):
    owner = tls_server.new_database()
    for role in ("me", "reader", "writer"):
        sql(owner, f"CREATE ROLE {role} LOGIN PASSWORD '{PASSWORD}'")
    mine = owner.replace("owner:", "me:")
    commands = re.search(r"```sh\n(.*?)```", MANUAL, re.DOTALL)[1].replace("postgresql://me@db.example/memory", mine)
    add, *rest = (shlex.split(line, comments=True)[1:] for line in commands.splitlines())
    first_grant, later_grants = re.findall(r"```sql\n(.*?)```", MANUAL, re.DOTALL)
    memory.store_knowledge("constraint", "Money", "Money is integer cents")

    assert "certificate verify failed" in cli(*add, status=1)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))  # as if the system trusted it
    assert "grants" in cli(*add, status=1)
    sql(owner, first_grant)
    for command in (add, *rest):
        cli(*command, cwd=shop)
    sql(mine, later_grants)
    for role in ("reader", "writer"):
        monkeypatch.setenv("TOTALRECALL_DATA_DIR", str(tmp_path / role))
        for command in ([*add[:-1], add[-1].replace("//me:", f"//{role}:")], *rest):
            cli(*command, cwd=shop)
        assert "integer cents" in cli("context", cwd=shop)


def test_an_unknown_parameter_is_named():
    said = cli("sync", "hub", "add", f"postgresql://me:{PASSWORD}@127.0.0.1:1/memory?pgbouncer=true", status=1)
    assert "the parameter pgbouncer" in said
    assert PASSWORD not in said


def test_the_line_that_says_what_to_do_is_kept():
    assert "Is the server running" in cli("sync", "hub", "add", "postgresql://me@127.0.0.1:1/memory", status=1)
