"""Real wheels, built once a run, and clean environments to install them in."""

import os
import shutil
import subprocess
import sys

import pytest
from filelock import FileLock

from support.environments import Environment
from support.generated import ROOT


@pytest.fixture(scope="session")
def source(shared_folder):
    """A git repository of the packages as they are now, committed or not."""

    def copy(folder):
        junk = shutil.ignore_patterns("__pycache__", ".*_cache")
        shutil.copytree(ROOT / "packages", folder / "packages", ignore=junk)
        for name in ("pyproject.toml", "README.md", "LICENSE"):
            shutil.copy(ROOT / name, folder)
        author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        for command in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "Copy"]):
            subprocess.run(["git", *command], cwd=folder, check=True, capture_output=True)

    return shared_folder("source", copy)


@pytest.fixture(scope="session")
def wheels(shared_folder, source):
    """The folder of the five wheels."""

    def build(folder):
        command = ["uv", "build", "--all-packages", "--wheel", "--python", sys.executable]
        subprocess.run([*command, "--quiet", "--out-dir", folder], cwd=source, check=True)
        next(folder.glob("iris_eval_suite-*")).unlink()

    return shared_folder("wheels", build)


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory):
    """Fill a folder once, even when xdist runs several processes."""
    root = tmp_path_factory.getbasetemp()
    root = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root

    def filled(name, fill):
        with FileLock(root / f"{name}.lock"):
            if not (root / name).exists():
                fill(root / name)
        return root / name

    return filled


@pytest.fixture
def environment(tmp_path):
    return Environment(tmp_path)
