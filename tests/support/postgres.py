"""A PostgreSQL server of our own, in a scratch folder, on a free port of loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg

PASSWORD = "made-up-hub-7731"


def programs():
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).resolve().parent


class Server:
    def __init__(self, folder):
        self._folder = folder
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]

    def run(self, program, *arguments):
        user = {"user": "nobody"} if os.geteuid() == 0 else {}  # it refuses to run as root
        done = subprocess.run(
            [programs() / program, *arguments], cwd=self._folder, capture_output=True, text=True, **user
        )
        assert done.returncode == 0, done.stdout + done.stderr

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self._folder} -c fsync=off"
        self.run("pg_ctl", "start", "-w", "-D", "data", "-l", "log", "-o", options)

    def stop(self):
        self.run("pg_ctl", "stop", "-w", "-D", "data", "-m", "immediate")

    def url(self, database, user="owner"):
        return f"postgresql://{user}:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        sql(self.url("postgres"), f"CREATE DATABASE {(name := f'hub_{uuid.uuid4().hex}')}")
        return self.url(name)


def sql(url, statement):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


@contextmanager
def running():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "password").write_text(PASSWORD)
        if os.geteuid() == 0:
            shutil.chown(folder, "nobody")
        server = Server(folder)
        server.run(
            "initdb", "-D", "data", "-U", "owner", "--pwfile", "password", "-A", "scram-sha-256", "-E", "UTF8", "-N"
        )
        server.start()
        try:
            yield server
        finally:
            server.stop()
