import pytest

from support.packs import Project


@pytest.fixture
def project(tmp_path, iris_home, monkeypatch):
    # A worker takes most of a second to start. Commands run as processes still use theirs.
    monkeypatch.setattr("iris_core.judging.isolation._is_outside", lambda *_: False)
    return Project(tmp_path, iris_home, monkeypatch)
