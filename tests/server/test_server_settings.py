import json

import pytest

from iris_core.errors import SettingsError
from iris_server.settings.settings import load_server_settings


@pytest.fixture
def configure(iris_home):
    def write(sections, encoding="utf-8"):
        iris_home.mkdir(exist_ok=True)
        (iris_home / "config.json").write_text(json.dumps(sections), encoding=encoding)

    return write


def test_defaults_stay_on_this_machine_and_keep_everything(iris_home):
    settings = load_server_settings()
    assert (settings.transport.host, settings.transport.port) == ("127.0.0.1", 3000)
    assert (settings.dashboard.host, settings.dashboard.port) == ("127.0.0.1", 6920)
    assert settings.storage.file == iris_home / "iris.sqlite3"
    assert settings.retention.days == 0


def test_a_flag_outranks_a_variable_which_outranks_the_file(configure, monkeypatch):
    configure({"transport": {"port": 1, "type": "http"}, "dashboard": {"port": 2}})
    monkeypatch.setenv("IRIS_PORT", "11")
    monkeypatch.setenv("IRIS_DASHBOARD_PORT", "12")
    monkeypatch.setenv("IRIS_TRANSPORT", "")
    settings = load_server_settings(flags={"transport.port": 21, "dashboard.port": None})
    assert (settings.transport.port, settings.dashboard.port) == (21, 12)
    assert settings.transport.type == "http"


def test_a_file_named_by_flag_outranks_a_database_url(monkeypatch, tmp_path):
    monkeypatch.setenv("IRIS_DATABASE_URL", "postgresql://db/iris")
    assert load_server_settings().storage.url is not None
    assert load_server_settings(flags={"storage.path": tmp_path / "a"}).storage.url is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_config_of_the_typescript_iris_loads(configure, encoding):
    written = {
        "transport": {"type": "stdio", "port": 3000, "host": "127.0.0.1"},
        "storage": {"type": "sqlite", "path": "~/x.db", "redact": "none", "searchIndex": True},
        "server": {"name": "iris-eval", "version": "0.13.0"},
        "logging": {"level": "warn"},
        "retention": {"days": 30, "sweepIntervalHours": 24},
        "security": {
            "allowedOrigins": ["http://localhost:*", "https://app.example"],
            "rateLimit": {"api": 600, "mcp": 20, "mcpKeyBy": "ip"},
            "requestSizeLimit": "1mb",
        },
        "notify": {"webhook": {"secret": "hush"}},
        "eval": {"defaultThreshold": 0.7},
    }
    configure(written, encoding)
    settings = load_server_settings()
    assert settings.security.request_size_limit == 1024 * 1024
    assert settings.security.allowed_origins == ("https://app.example",)
    assert settings.storage.file.is_absolute()
    assert "hush" not in repr(settings)


def test_a_slip_is_named_with_its_fix(configure):
    configure({"dashboard": {"prot": 1}})
    with pytest.raises(SettingsError, match=r"config\.json: dashboard\.prot: .*mean 'port'"):
        load_server_settings()


def test_a_bad_variable_is_named_but_not_quoted(monkeypatch):
    monkeypatch.setenv("IRIS_PORT", "hunter2")
    with pytest.raises(SettingsError, match=r"^IRIS_PORT: should be a valid integer") as caught:
        load_server_settings()
    assert "hunter2" not in str(caught.value)
