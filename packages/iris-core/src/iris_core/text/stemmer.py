"""Snowball's English stemmer, without the three dozen others that its package would import."""

import sys
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any


@cache
def english_stemmer() -> Any:
    """Return the stemmer's class."""
    if (installed := find_spec("snowballstemmer")) is None:
        raise ModuleNotFoundError("No module named 'snowballstemmer'")
    # The same folder under another name, and without its `__init__`.
    package = ModuleType("_iris_snowball")
    package.__path__ = list(installed.submodule_search_locations or ())
    sys.modules.setdefault(package.__name__, package)
    return import_module(".english_stemmer", package.__name__).EnglishStemmer
