"""Read the examples out of a page of the docs."""

import re
from typing import NamedTuple

from support.generated import ROOT


class Block(NamedTuple):
    language: str
    code: str

    @property
    def file(self):
        """The file that a first line such as `# iris.toml` names."""
        named = re.match(r"# (\S+\.(?:py|toml|yml))\n", self.code)
        return named and named[1]


def blocks_of(page, language=None):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    found = map(Block._make, re.findall(r"^```(\w+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL))
    return [block for block in found if language in (None, block.language)]
