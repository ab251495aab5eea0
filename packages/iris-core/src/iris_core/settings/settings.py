"""Settings from the home `config.json` and the project file, which outranks it."""

import json
import os
import tomllib
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, ValidationError
from pydantic.alias_generators import to_snake

from ..errors import SettingsError, suggestion
from ..guard.settings import GuardSettings
from ..model.acceptance import Acceptance
from ..model.base import Options
from ..model.limits import DEFAULT_LIMITS, Limits
from ..model.validation import explain
from ..model.vocabulary import Need
from ..rules.custom.definition import RuleDefinition
from ..subject.actions.settings import ToolSettings
from .typescript import without_retired_keys

PROJECT_FILE = "iris.toml"
SERVER_SECTIONS = (
    "transport",
    "dashboard",
    "storage",
    "server",
    "logging",
    "retention",
    "security",
    "otel",
    "judge",
    "citations",
    "notify",
)
"""Sections of `config.json` that only the server reads and validates."""


class EvalSettings(Options):
    """The `eval` section."""

    false_pass_cost: float = Field(default=1.0, ge=0)
    """How many false alarms one missed fault is worth. A higher cost fails more runs."""
    prior: float | None = Field(default=None, gt=0, lt=1)
    """How common each failure class is among your runs. It replaces the packs' own priors."""
    on_critical_skipped: Literal["unknown", "fail", "pass"] = "unknown"
    """The verdict when a rule that gates or vetoes could not answer."""
    required_evidence: tuple[Need, ...] = ()
    """Inputs without which the verdict is unknown."""
    defaults_gate: bool = False
    """Whether policies gate at their default thresholds."""
    critical_rules: tuple[str, ...] = ()
    """Rules that fail the verdict whenever they fire."""
    non_critical_rules: tuple[str, ...] = ()
    """Critical rules that should count like any other of their kind."""
    advisory_rules: tuple[str, ...] = ()
    """Rules that report and never decide."""
    disabled_rules: tuple[str, ...] = ()
    """Rules that do not run."""
    disabled_packs: tuple[str, ...] = ()
    """Packs that are not loaded, by entry point or distribution."""
    rule_thresholds: dict[str, Any] = Field(default={})
    """Built-in rules' settings under the TypeScript Iris's keys."""
    validate_tool_arguments: bool | None = None
    """The TypeScript Iris's switch for checking arguments against their schema."""
    default_threshold: float = Field(default=0.7, ge=0, le=1)
    """Recorded in provenance. The score never decides."""
    plugins: tuple[Any, ...] = ()
    """The TypeScript Iris's JavaScript plugins. They cannot run, so the verdict is unknown."""


class ModelPrice(Options):
    """What a model costs, in US dollars per million tokens."""

    model: str
    input_usd_per_1m: float = Field(ge=0, alias="inputUsdPer1M")
    output_usd_per_1m: float = Field(ge=0, alias="outputUsdPer1M")
    cached_input_usd_per_1m: float | None = Field(default=None, ge=0, alias="cachedInputUsdPer1M")
    cache_write_usd_per_1m: float | None = Field(default=None, ge=0, alias="cacheWriteUsdPer1M")


class Pricing(Options):
    """The `pricing` section."""

    estimate: bool = True
    """Whether to price tokens when a trace reports no cost."""
    models: tuple[ModelPrice, ...] = ()
    """Prices that add to, or replace, the bundled ones."""
    as_of: str | None = None
    """The date of those prices, for your own records."""


class ProjectSettings(Options):
    """All that a project file may hold: a cloned repository cannot redirect keys or traffic."""

    eval: EvalSettings = Field(default_factory=EvalSettings)
    rules: dict[str, dict[str, Any]] = Field(default={})
    tools: dict[str, ToolSettings] = Field(default={})
    custom_rules: tuple[RuleDefinition, ...] = ()
    accept: tuple[Acceptance, ...] = ()
    pricing: Pricing = Field(default_factory=Pricing)
    guard: GuardSettings = Field(default_factory=GuardSettings)


class Settings(ProjectSettings):
    """The settings that evaluation depends on."""

    limits: Limits = DEFAULT_LIMITS


def iris_home() -> Path:
    """Return the folder of the database, settings and deployed rules. It may not exist yet."""
    return Path(os.environ.get("IRIS_HOME") or "~/.iris").expanduser()


def load_settings(
    config: Path | None = None, *, folder: Path | None = None, project: bool = True
) -> Settings:
    """Read the home settings and the project file at or above `folder`, by default this one.

    `config` replaces the project file if it ends in `.toml`, and otherwise `config.json`. Without
    `project`, no project file is read.
    """
    home = {k: v for k, v in read_home_config(config).items() if k not in SERVER_SECTIONS}
    layers = [_validated(Settings, home, home_config_path(config))]
    named = config if config and _is_project_file(config) else None
    if file := project and (named or find_project_file(folder)):
        layers.append(_validated(ProjectSettings, _read_project_file(file) or {}, file))
    merged: dict[str, Any] = {}
    for layer in layers:
        merged = _overlaid(merged, layer.model_dump(exclude_unset=True, by_alias=False))
    return Settings.model_validate(merged)


def home_config_path(config: Path | None = None) -> Path:
    """Return the JSON settings file that `--config`, or its absence, selects."""
    return config if config and not _is_project_file(config) else iris_home() / "config.json"


def read_home_config(config: Path | None = None) -> dict[str, Any]:
    """Return the JSON settings as they were written, the server's sections included."""
    path = home_config_path(config)
    if path != config and not os.path.exists(path):  # noqa: PTH110  (False if it is unreachable)
        return {}
    try:
        content = read_typed_file(path)
        sections = json.loads(content) if content.strip() else {}
    except OSError as error:
        raise SettingsError(f"{path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise SettingsError(f"{path}: not valid JSON: {error}") from None
    if not isinstance(sections, dict):
        raise SettingsError(f"{path}: should hold a JSON object")
    sections.pop("$schema", None)
    valid = [*SERVER_SECTIONS, *Settings.model_fields]
    for key in sections:
        if to_snake(key) not in valid:
            raise SettingsError(f"{path}: {key}: unknown key. {suggestion(key, valid)}")
    return sections


def has_shared_database(config: Path | None = None) -> bool:
    """Whether the deployed rules live in a PostgreSQL database, not in the Iris home."""
    storage = read_home_config(config).get("storage")
    is_in_file = isinstance(storage, dict) and storage.get("url")
    return bool(os.environ.get("IRIS_DATABASE_URL", "").strip() or is_in_file)


def find_project_file(folder: Path | None = None) -> Path | None:
    """Return the nearest `iris.toml`, or `pyproject.toml` with `[tool.iris]`."""
    folder = (folder or Path.cwd()).absolute()
    for parent in (folder, *folder.parents):
        own, shared = parent / PROJECT_FILE, parent / "pyproject.toml"
        if os.path.isfile(own):  # noqa: PTH113
            return own
        # Another project's pyproject.toml is not parsed, so its faults are not ours.
        if os.access(shared, os.R_OK) and b"tool.iris" in shared.read_bytes():  # noqa: SIM102
            if _read_project_file(shared) is not None:
                return shared
    return None


def read_typed_file(path: Path) -> str:
    """Read a file that a person saved, in any encoding that Notepad offers."""
    content = path.read_bytes()
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:
        return content.decode("cp1252", "replace")


def _is_project_file(path: Path) -> bool:
    return path.suffix.lower() == ".toml"


def _read_project_file(path: Path) -> Any:
    try:
        tables = tomllib.loads(read_typed_file(path))
    except OSError as error:
        raise SettingsError(f"{path}: {error.strerror}") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SettingsError(f"{path}: not valid TOML: {error}") from None
    match tables:
        case {"tool": {"iris": own}}:
            return own
    return None if path.name == "pyproject.toml" else tables


def _validated(model: type[ProjectSettings], sections: Any, path: Path) -> ProjectSettings:
    try:
        return model.model_validate(without_retired_keys(sections))
    except ValidationError as error:
        raise SettingsError(f"{path}: {explain(error, model)}") from None


def _overlaid(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    merged = dict(under)
    for key, value in over.items():
        if isinstance(value, dict) and isinstance(under.get(key), dict):
            value = _overlaid(under[key], value)
        elif key in ("custom_rules", "accept", "models") and isinstance(under.get(key), tuple):
            value = (*value, *under[key])
        merged[key] = value
    return merged
