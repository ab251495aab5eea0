"""A PostgreSQL server of the tests' own, on loopback. Import both fixtures to use them."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path

import pytest

_running = []


class PostgresServer:
    def __init__(self, programs):
        self._programs = programs
        self._folder = Path(tempfile.mkdtemp(prefix="iris-postgres-"))
        # PostgreSQL refuses to run as root.
        self._user = "postgres" if os.name == "posix" and os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self._folder, self._user)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self._run("initdb", "-U", "iris", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -c unix_socket_directories= -c fsync=off"
        self._run("pg_ctl", "start", "-w", "-l", self._folder / "log", "-o", options)

    def stop(self, mode="fast"):
        self._run("pg_ctl", "stop", "-w", "-m", mode)

    def remove(self):
        self.stop()
        shutil.rmtree(self._folder)

    def url(self, database):
        return f"postgresql://iris@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        import psycopg

        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", self._folder, *arguments]
        as_user = {"user": self._user, "cwd": self._folder}
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, **as_user)


def postgres_programs():
    """Return the folder that holds `initdb`, or None."""
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
    return next((Path(initdb).resolve().parent for initdb in found if initdb), None)


@pytest.fixture(scope="session")
def postgres_server(pytestconfig):
    # Each module that imports this fixture has its own copy of it, and they share one server.
    if not _running:
        if not (programs := postgres_programs()):
            pytest.skip("PostgreSQL is not installed (initdb was not found)")
        server = PostgresServer(programs)
        server.start()
        pytestconfig.add_cleanup(server.remove)
        _running.append(server)
    return _running[0]


@pytest.fixture
def postgres_url(postgres_server):
    """The URL of an empty database."""
    return postgres_server.new_database()
