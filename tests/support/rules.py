"""Rules whose outcome a test dictates, and evaluators made of them."""

from types import SimpleNamespace

from iris_core import Evaluator, Finding, Kind, Rule, Skip, hookimpl
from iris_core.plugins.loader import Pack, Plugins
from iris_core.rules.accuracy import Counts, PackProof
from iris_core.settings.settings import Settings


def scripted(name, kind=Kind.DETECTION, **declared):
    """Return a rule that fires if the answer has the word `name`; `name?` defeats it."""

    class Scripted(
        Rule, name=name, kind=kind, **{"category": "test", "needs": ["output"], **declared}
    ):
        limit: int = 1

        def check(self, subject):
            words = subject.output.text.split()
            if f"{name}!" in words:
                raise RuntimeError("broke")
            if f"{name}?" in words:
                yield Skip("cut short", defeated=True)
            if name in words:
                yield Finding(message=f"Found {name}", evidence=[subject.output.whole()])

    return Scripted


def plugins_of(*rules, counts=None, maskers=(), distribution="iris-rules-safety"):
    """Return one pack of these rules. `counts` gives some of them (tp, fp, fn, tn)."""
    module = SimpleNamespace(
        register_rules=hookimpl(lambda: rules), register_maskers=hookimpl(lambda: maskers)
    )
    plugins = Plugins([Pack("acme", distribution, "1.0", module)])
    measured = {name: counts_of(*four) for name, four in (counts or {}).items()}
    proof = PackProof(corpus_version="test", labelling="model-labelled", rules=measured)
    for name, rule in plugins.rules.items():
        plugins.rules[name] = rule._replace(proof=proof)
    return plugins


def counts_of(tp, fp, fn, tn):
    return Counts(tp=tp, fp=fp, fn=fn, tn=tn)


def evaluator_of(*rules, counts=None, maskers=(), **settings):
    plugins = plugins_of(*rules, counts=counts, maskers=maskers)
    return Evaluator(Settings.model_validate(settings), plugins=plugins)


def judged(evaluator, output, **fields):
    return evaluator.evaluate({"agent_name": "test", "output": output, **fields})
