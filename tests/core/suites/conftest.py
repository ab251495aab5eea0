import pytest

from support.packs import Project


@pytest.fixture
def project(tmp_path, iris_home, monkeypatch):
    return Project(tmp_path, iris_home, monkeypatch)
