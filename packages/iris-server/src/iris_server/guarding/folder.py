"""Where the guard keeps its sockets, permits and shared notes."""

from pathlib import Path

from iris_core.settings.settings import iris_home


def private_folder(*names: str) -> Path:
    """Return a folder under `guard` in the Iris home, which only its owner can enter."""
    folder = iris_home()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for name in ("guard", *names):
        folder /= name
        folder.mkdir(mode=0o700, exist_ok=True)
        folder.chmod(0o700)
    return folder
