"""Lists of words, kept as data: one TOML file a language, in a package's `words` folder."""

import re
import tomllib
from functools import cache
from importlib.resources import files

from ..model.lazy import cached_property
from .terms import unaccented

# These scripts put no space between words, so their entries match anywhere.
_UNSPACED_FROM = "\u3040"


class Words:
    """The entries of one list in every language, in lower case and without accents.

    In the files, `+` stands for a space, and a closing `*` for any ending.
    """

    def __init__(self, name: str, package: str = "iris_core.text") -> None:
        self._name, self._package = name, package

    def __contains__(self, word: str) -> bool:
        word = unaccented(word)
        return word in self.entries or word.startswith(self._roots)

    def of(self, language: str) -> frozenset[str]:
        """Return the entries of one language, such as "en"."""
        written = _languages(self._package)[language].get(self._name, "")
        return frozenset(unaccented(entry).replace("+", " ") for entry in written.split())

    @cached_property
    def entries(self) -> frozenset[str]:
        """The entries of all languages."""
        found = frozenset().union(*map(self.of, _languages(self._package)))
        if not found:
            raise KeyError(f"{self._package} has no word list named {self._name}")
        return found

    @cached_property
    def pattern(self) -> str:
        """A regular expression for any entry, as whole words."""
        endings: dict[str, list[str]] = {}  # by first letter, so that few are tried at each word
        unspaced: list[str] = []
        for entry in sorted(self.entries, key=lambda entry: (-len(entry), entry)):
            first, rest = re.escape(entry[0]), re.escape(entry[1:]).replace(r"\*", r"\w*")
            if entry[0] >= _UNSPACED_FROM:
                unspaced.append(first + rest)
            else:
                endings.setdefault(first, []).append(rest)
        spaced = (f"{first}(?:{'|'.join(rests)})" for first, rests in endings.items())
        whole = rf"(?<!\w)(?:{'|'.join(spaced)})(?!\w)"
        return f"(?:{'|'.join([whole, *unspaced])})"

    def search(self, lower: str) -> re.Match[str] | None:
        """Find the first entry in lower-case text."""
        return self._compiled.search(unaccented(lower))

    def match(self, lower: str) -> re.Match[str] | None:
        """Match an entry at the start of lower-case text."""
        return self._compiled.match(unaccented(lower))

    def blanked(self, lower: str) -> str:
        """Return lower-case text with spaces in place of the entries."""
        return self._compiled.sub(lambda found: " " * len(found[0]), unaccented(lower))

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern)

    @cached_property
    def _roots(self) -> tuple[str, ...]:
        return tuple(entry[:-1] for entry in self.entries if entry.endswith("*"))


@cache
def _languages(package: str) -> dict[str, dict[str, str]]:
    found = sorted(files(package).joinpath("words").iterdir(), key=lambda file: file.name)
    return {
        file.name.removesuffix(".toml"): tomllib.loads(file.read_text(encoding="utf-8"))
        for file in found
        if file.name.endswith(".toml")
    }
