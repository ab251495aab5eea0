"""What each release stored opens, whole, in this one."""

import json
import shutil
from contextlib import closing
from importlib.metadata import version

import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from iris_server.services.evaluations import get_evaluation, list_evaluations
from iris_server.services.iris import Iris
from iris_server.services.traces import get_traces
from iris_server.store import tables
from iris_server.store.queries import EvaluationQuery, TraceQuery
from support.postgres import postgres_server, postgres_url  # noqa: F401
from support.releases import DUMP, DUMP_READ_BACK, READ_BACK, RELEASES, read_back
from support.stores import log

KEPT = sorted(folder.name for folder in RELEASES.iterdir())


@pytest.fixture(
    params=[(name, kind) for name in KEPT for kind in ("sqlite", "postgresql")], ids=str
)
def iris(request, iris_home, monkeypatch):
    release, kind = request.param
    shutil.copytree(RELEASES / release, iris_home)
    if kind == "postgresql":
        monkeypatch.setenv("IRIS_DATABASE_URL", url := request.getfixturevalue("postgres_url"))
        with psycopg.connect(url) as connection:
            connection.execute((iris_home / DUMP).read_text(encoding="utf-8"))
        (iris_home / DUMP_READ_BACK).replace(iris_home / READ_BACK)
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
    # A deleted trace's evaluation is in no list or export, but is still there by its id.
    for erased in [record for record in then["evaluations"] if "erased_at" in record]:
        then["evaluations"].remove(erased)
        assert known_part(get_evaluation(iris, erased["id"]).record().to_wire(), erased) == erased
    assert known_part(read_back(iris), then) == then


def test_only_the_evaluations_that_stand_are_counted(iris):
    for query in ({}, {"since": "2020-01-01T00:00:01Z"}):
        page = list_evaluations(iris, EvaluationQuery(**query))
        assert page.total == len(page.results) == 4
    assert iris.store.damage() is None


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
