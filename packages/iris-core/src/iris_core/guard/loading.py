"""The user's rules and settings, loaded again only when they change."""

import time
from functools import lru_cache
from pathlib import Path

from ..judging.evaluator import Evaluator
from ..settings.settings import find_project_file, has_shared_database, home_config_path

_SHARED_RULES_SECONDS = 60


def settings_stamp(config: Path | None = None, folder: Path | None = None) -> tuple[object, ...]:
    """Return a value that changes when the settings that apply in `folder` may have."""
    files = [home_config_path(config), config or find_project_file(folder)]
    period = time.time() // _SHARED_RULES_SECONDS if has_shared_database(config) else None
    return (*((path, _content(path)) for path in files if path), period)


def users_evaluator(config: Path | None = None) -> Evaluator:
    """Return what `Evaluator.load` would, without its cost for each new guard."""
    return _loaded(config, settings_stamp(config))


def _content(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except OSError:  # Loading says what is wrong, if anything is.
        return None


@lru_cache(maxsize=4)
def _loaded(config: Path | None, _stamp: object) -> Evaluator:
    return Evaluator.load(config)
