"""Measure a corpus, and work out the files that publish its figures."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from ..errors import IrisError, suggestion
from ..judging.evaluator import Evaluator
from ..model.vocabulary import Kind
from ..plugins.loader import PackRule
from ..rules.accuracy import PROOF_FILE, Counts, PackProof, proof_path
from .corpus import read_cases
from .figures import markdown_table
from .measure import CUSTOM_TYPES, VERDICT, Measured, Target, measure
from .pages import start_marker, with_section

ACCURACY_PAGE = Path("docs", "accuracy.md")
GOOD_RUNS_FILE = "good_runs.jsonl"
LABELLING_FILE = "LABELLING"


class RuleProof(NamedTuple):
    """One folder of a corpus, measured. `rule` is None for a custom type."""

    name: str
    rule: PackRule | None
    file: Path
    measured: Measured


def measure_corpus(corpus: Path, half: str, evaluator: Evaluator) -> list[RuleProof]:
    """Measure each `<rule>/<half>.jsonl` of a corpus, in the order of the rules."""
    files = sorted(corpus.glob(f"*/{half}.jsonl"))
    if not files:
        raise IrisError(
            f"no cases at {corpus / '<rule>' / half}.jsonl. Run this in a pack's folder, "
            "or name a labelled file."
        )
    proofs = []
    for file in files:
        label = file.parent.name
        rule = _rule_of(file.parent, evaluator.plugins.rules)
        target = Target(label, rule.name if rule else label)
        measured = measure(read_cases(file), evaluator, [target])[target]
        proofs.append(RuleProof(target.rule, rule, file, measured))
    order = [*evaluator.plugins.rules, *CUSTOM_TYPES]
    return sorted(proofs, key=lambda proof: order.index(proof.name))


def published_files(
    corpus: Path, proofs: list[RuleProof], evaluator: Evaluator
) -> Iterator[tuple[Path, str]]:
    """Yield each pack's counts, and any accuracy page or README, with what they should hold."""
    root = corpus.absolute().parent
    packs: dict[Path, list[RuleProof]] = {}
    for proof in proofs:
        if proof.rule and (path := proof_path(proof.rule.rule_class)):
            packs.setdefault(path, []).append(proof)
    for installed, own in packs.items():
        content = _pack_proof(own, _labelling(corpus))
        # A pack that was installed as a copy needs the counts in its source too.
        sources = [root / parent / installed.parent.name for parent in ("src", ".")]
        paths = [installed, *(s / PROOF_FILE for s in sources if (s / "__init__.py").is_file())]
        yield from ((path, content) for path in dict.fromkeys(map(Path.resolve, paths)))
    for page in (root / ACCURACY_PAGE, root / "README.md"):
        text = page.read_text(encoding="utf-8") if page.is_file() else ""
        marked = text
        if start_marker("detectors") in text:
            marked = with_section(text, "detectors", _headline(corpus, proofs, evaluator))
        if start_marker("corpus") in text or start_marker("detectors") in text:
            yield page, with_section(marked, "corpus", markdown_table(counts_by_name(proofs)))


def _headline(corpus: Path, proofs: list[RuleProof], evaluator: Evaluator) -> str:
    """Return the counts of the detectors that can fail a run, and of the good runs blocked."""
    roles = {active.name: active.role for active in evaluator.ruleset.rules}
    lines = ["| Rule | Faults caught | False alarms on look-alikes |", "| --- | ---: | ---: |"]
    for proof in sorted(proofs, key=lambda proof: -proof.measured.counts.n):
        kind = proof.rule.rule_class.meta.kind if proof.rule else None
        if kind in (Kind.DETECTION, Kind.INFERENCE) and roles.get(proof.name) != "advisory":
            c = proof.measured.counts
            lines.append(f"| `{proof.name}` | {c.tp} of {c.tp + c.fn} | {c.fp} of {c.fp + c.tn} |")
    if (file := corpus / GOOD_RUNS_FILE).is_file():
        target = Target("faulty", VERDICT)
        good = measure(read_cases(file), evaluator, [target])[target].counts
        lines.append(f"| all rules, on whole good runs | | {good.fp} of {good.n} |")
    return "\n".join(lines)


def counts_by_name(proofs: list[RuleProof]) -> dict[str, Counts]:
    """Return each rule's counts under its full name."""
    return {proof.name: proof.measured.counts for proof in proofs}


def _rule_of(folder: Path, rules: Mapping[str, PackRule]) -> PackRule | None:
    name, root = folder.name, folder.absolute().parents[1]
    found = [rule for rule in rules.values() if name in (rule.name, rule.rule_class.meta.name)]
    layouts = ("*", "src/*", "packages/*/src/*")
    packages = {path.parent.name for at in layouts for path in root.glob(f"{at}/__init__.py")}
    # Several packs can have a rule of one name; the corpus belongs to the pack beside it.
    beside = [rule for rule in found if rule.rule_class.__module__.partition(".")[0] in packages]
    if found := beside or ([] if packages else found):
        return found[0]
    if name in CUSTOM_TYPES:
        return None
    advice = suggestion(name, [*rules, *CUSTOM_TYPES])
    raise IrisError(f"{folder}: no installed rule has this name. Is its pack installed? {advice}")


def _pack_proof(proofs: list[RuleProof], labelling: str) -> str:
    cases = [line for proof in proofs for line in proof.file.read_bytes().split()]
    proof = PackProof(
        corpus_version=hashlib.sha256(b" ".join(cases)).hexdigest()[:12],
        labelling=labelling,
        rules={p.rule.rule_class.meta.name: p.measured.counts for p in proofs if p.rule},
    )
    return json.dumps(proof.to_wire(), indent=2) + "\n"


def _labelling(corpus: Path) -> str:
    file = corpus / LABELLING_FILE
    stated = file.read_text(encoding="utf-8-sig", errors="replace") if file.is_file() else ""
    return stated.strip() or "labelled by the pack's author"
