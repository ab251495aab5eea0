import gzip
import json
import re
import subprocess
import sys

import pytest
from click.testing import CliRunner
from statsmodels.stats.proportion import proportion_confint

from iris_core import IrisError
from iris_core.cli.proof import proof
from iris_core.proof.corpus import expanded, read_cases
from iris_core.proof.figures import figures
from support.generated import ROOT
from support.rules import counts_of

PACK = """
from iris_core import Finding, Rule, hookimpl

class Shouts(Rule, category="style", needs=["output"]):
    def check(self, subject):
        if subject.output.text.isupper():
            yield Finding(message="It shouts")

@hookimpl
def register_rules():
    return [Shouts]
"""


def lines(*cases, label):
    records = [
        {"id": f"case-{n}", "trace": {"output": output}, "labels": {label: truth}}
        for n, (output, truth) in enumerate(cases)
    ]
    return "".join(json.dumps(record) + "\n" for record in records)


def test_intervals_agree_with_statsmodels():
    precision, recall, f1 = figures(counts_of(34, 5, 11, 43))
    assert precision == "0.87 ({:.2f}-{:.2f})".format(*proportion_confint(34, 39, method="wilson"))
    assert recall == "0.76 ({:.2f}-{:.2f})".format(*proportion_confint(34, 45, method="wilson"))
    assert f1.startswith(f"{68 / 84:.2f} (")
    assert figures(counts_of(0, 0, 0, 5)) == ("n/a", "n/a", "n/a")


def test_placeholders_are_filled_the_same_way_every_time():
    line = "<<hex:8>> <<hex:8>> a<<>>b <<jwt>> <<other>>"
    assert expanded(line) == expanded(line + "\r\n").strip()
    assert re.fullmatch(r"([0-9a-f]{8}) \1 ab eyJ[\w-]+\.[\w-]+\.\w{43} <<other>>", expanded(line))


def test_a_users_own_labels_are_measured_and_the_misses_listed(tmp_path):
    file = tmp_path / "runs.jsonl.gz"
    cases = ("", True), ("Done.", True), ("Done.", False)
    file.write_bytes(gzip.compress(lines(*cases, label="blank").encode()))
    arguments = [str(file), "--label", "blank=non_empty_output", "--misses", "5"]
    table = CliRunner().invoke(proof, arguments, catch_exceptions=False).output.splitlines()
    assert table[1].split()[2:7] == ["3", "1", "0", "1", "1"]
    assert table[2].startswith("missed[non_empty_output (blank)]: case-1")


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        ('{"trace": {}}', [], "runs.jsonl:1: a case is"),
        (lines(("a", True), label="bad"), [], "--label LABEL=RULE"),
        (lines(("a", True), label="bad"), ["--label", "bad=no_pi"], "Did you mean 'no_pii'"),
        (lines(("a", True), label="leaked"), ["--label", "leakd=no_pii"], "Did you mean 'leaked'"),
        (lines(("a", "yes"), label="no_pii"), [], "should be true or false"),
    ],
)
def test_bad_cases_are_explained(tmp_path, content, arguments, message):
    (tmp_path / "runs.jsonl").write_text(content)
    with pytest.raises(IrisError, match=message):
        CliRunner().invoke(
            proof, [str(tmp_path / "runs.jsonl"), *arguments], catch_exceptions=False
        )


def test_a_strangers_counts_are_published_checked_and_enter_the_risk(tmp_path):
    files = {
        "loud/__init__.py": PACK,
        "loud-1.dist-info/METADATA": "Name: loud\nVersion: 1\n",
        "loud-1.dist-info/entry_points.txt": "[iris]\nloud = loud\n",
        "corpus/shouts/test.jsonl": lines(*[("NO", True), ("no", False)] * 10, label="shouts"),
        "docs/accuracy.md": "<!-- generated: corpus -->\n<!-- end generated -->\n",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)

    def iris(*arguments):
        command = [sys.executable, "-m", "iris_core", *arguments]
        trace = '{"agent_name": "a", "output": "STOP THAT"}'
        return subprocess.run(command, cwd=tmp_path, input=trace, text=True, capture_output=True)

    assert iris("proof", "--check").returncode == 1
    assert iris("proof").returncode == 0
    assert "| `loud.shouts` | 20 | 10 | 0 | 0 | 10 |" in (tmp_path / "docs/accuracy.md").read_text()
    assert iris("proof", "--check").returncode == 0
    assert json.loads(iris("check", "--report", "json").stdout)["verdict"]["by"] == ["loud.shouts"]
    assert "warning" not in iris("proof").stderr
    weak = lines(*[("NO", True), ("NO", False), ("no", False)] * 3, label="shouts")
    (tmp_path / "corpus/shouts/test.jsonl").write_text(weak)
    assert "alone it will not fail a run" in iris("proof").stderr


@pytest.mark.parametrize("folder", sorted(ROOT.glob("corpus/*/")), ids=lambda path: path.name)
def test_the_corpus_is_balanced_and_its_halves_share_no_case(folder):
    halves = [list(read_cases(folder / f"{half}.jsonl")) for half in ("dev", "test")]
    for cases in halves:
        assert len(cases) >= 15
        assert 0.35 <= sum(case.labels[folder.name] for case in cases) / len(cases) <= 0.65
    dev, test = (
        {(c.trace.model_dump_json(), repr(c.definition)) for c in cases} for cases in halves
    )
    assert not dev & test
