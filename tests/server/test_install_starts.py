"""Each client's entry, read back by a parser that Iris does not use to write it, starts Iris."""

import json
import os
import tomllib

import anyio
import pytest
from click.testing import CliRunner
from mcp import Client, StdioServerParameters
from ruamel.yaml import YAML

from iris_server.cli.install import install
from support.client_settings import USER_FILES, use_empty_home


@pytest.fixture(scope="module")
def tools_of(tmp_path_factory):
    """Clients that were given the same command and environment share one start of it."""
    listed = {}

    async def list_tools(parameters):
        async with Client(parameters) as client:
            return [tool.name for tool in (await client.list_tools()).tools]

    def tools(entry):
        parameters = StdioServerParameters(
            command=entry["command"],
            args=entry["args"],
            env={**entry["env"], "PATH": os.defpath},
            cwd=tmp_path_factory.getbasetemp(),
        )
        key = parameters.model_dump_json()
        if key not in listed:
            listed[key] = anyio.run(list_tools, parameters)
        return listed[key]

    return tools


@pytest.mark.parametrize("name", USER_FILES)
def test_the_written_entry_starts_iris(name, tools_of, tmp_path, tmp_path_factory, monkeypatch):
    home = use_empty_home(tmp_path, monkeypatch)
    monkeypatch.setenv("IRIS_HOME", str(tmp_path_factory.getbasetemp() / "installed-iris"))
    assert CliRunner().invoke(install, [name]).exit_code == 0

    file, key = USER_FILES[name]
    parse = {".json": json.loads, ".toml": tomllib.loads, ".yaml": YAML(typ="safe").load}
    path = home / file
    servers = parse[path.suffix](path.read_text(encoding="utf-8"))[key]
    entry = servers[0] if name == "continue" else servers["iris-eval"]

    assert "log_trace" in tools_of(entry)
