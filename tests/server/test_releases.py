"""What each release stored opens, whole, in this one."""

import json
import shutil
from contextlib import closing
from importlib.metadata import version

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from iris_server.services.iris import Iris
from iris_server.services.traces import get_traces
from iris_server.store import tables
from iris_server.store.queries import TraceQuery
from support.releases import READ_BACK, RELEASES, read_back
from support.stores import log

KEPT = sorted(folder.name for folder in RELEASES.iterdir())


@pytest.fixture(params=KEPT)
def iris(request, iris_home):
    shutil.copytree(RELEASES / request.param, iris_home)
    with closing(Iris.load()) as opened:
        yield opened


def known_part(now, then):
    """Leave out the fields that were added since."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: known_part(now[key], then[key]) for key in now if key in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(known_part, now, then))
    return now


def test_this_release_has_its_home_kept():
    assert version("iris-server") in KEPT, "run: PYTHONPATH=tests python -m support.releases"


def test_everything_is_read_back(iris):
    then = json.loads((iris.home / READ_BACK).read_text())
    assert known_part(read_back(iris), then) == then


def test_migrations_bring_its_database_to_the_tables_that_the_code_uses(iris):
    options = {"version_table": "iris_schema", "include_name": lambda n, *_: "search" not in f"{n}"}
    with iris.store.reading() as db:
        context = MigrationContext.configure(db.connection, opts=options)
        assert compare_metadata(context, tables.metadata) == [], "a released migration was edited"


def test_its_settings_still_apply(iris):
    written = json.loads((iris.home / "config.json").read_text())
    now = iris.settings.model_dump(mode="json", by_alias=True)
    now |= iris.server.model_dump(mode="json", by_alias=True)
    assert known_part(now, written) == written


def test_its_rules_judge_new_traces_and_its_traces_are_recognised(iris):
    before = get_traces(iris, TraceQuery()).total
    (new,) = log(iris, {"output": "We guarantee it."})
    assert new.evaluation.verdict.by == ["our_regex_no_match"]
    log(iris, {"external_id": "turn-1", "output": "I guarantee your order."})
    assert get_traces(iris, TraceQuery()).total == before + 1
