"""The counts that `iris proof` measured for a pack's rules, which the pack ships."""

import sys
from pathlib import Path

from pydantic import ConfigDict, NonNegativeInt

from ..model.base import CamelWire
from .rule import Rule

PROOF_FILE = "proof.json"


class Counts(CamelWire):
    """A rule's true and false positives and negatives on labelled cases."""

    model_config = ConfigDict(frozen=True)

    tp: NonNegativeInt
    fp: NonNegativeInt
    fn: NonNegativeInt
    tn: NonNegativeInt

    @property
    def n(self) -> int:
        """The number of cases."""
        return self.tp + self.fp + self.fn + self.tn


class PackProof(CamelWire):
    """The content of `proof.json`. Rules go by their names without the pack's prefix."""

    corpus_version: str
    labelling: str
    rules: dict[str, Counts]


def proof_path(rule: type[Rule]) -> Path | None:
    """Return where a rule's counts are kept: in the top folder of its import package."""
    file = getattr(sys.modules.get(rule.__module__.partition(".")[0]), "__file__", None)
    return Path(file).with_name(PROOF_FILE) if file else None


def read_proof(path: Path | None) -> PackProof | None:
    """Return the counts at `path`, or None if the pack is unmeasured."""
    return PackProof.model_validate_json(path.read_bytes()) if path and path.is_file() else None
