"""Load the installed packs. One that is broken is named, and never stops the others."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from importlib.metadata import EntryPoint, entry_points
from typing import TYPE_CHECKING, Any, NamedTuple

import pluggy

from ..rules.accuracy import Counts, PackProof, proof_path, read_proof
from ..rules.rule import Rule
from . import hooks
from .backend import Backend

if TYPE_CHECKING:
    import click

    from ..judging.masking import Masker
    from ..readers.reader import Reader

BUILT_IN_DISTRIBUTIONS = frozenset({"iris-rules-safety", "iris-rules-quality"})
"""Their rules go by bare names; every other rule is `pack.rule_name`."""

_OWN_DISTRIBUTIONS = frozenset({"iris-eval-core", "iris-server", "iris-dashboard"})
_HOOK_NAMES = sorted(name for name in vars(hooks) if name.startswith("register_"))


class Problem(NamedTuple):
    """Something that should have judged the trace and could not, so that no verdict can pass."""

    name: str
    message: str


@dataclass
class Pack:
    """One entry point. `module` is None if it is turned off or would not load."""

    name: str
    distribution: str = ""
    version: str = ""
    module: object | None = None
    disabled: bool = False
    errors: list[str] = field(default_factory=list)
    registered: dict[str, int] = field(default_factory=dict)
    """How many things each hook that has been called returned."""

    @property
    def built_in(self) -> bool:
        """Whether this is one of Iris's own rule packs."""
        return self.distribution in BUILT_IN_DISTRIBUTIONS

    def __str__(self) -> str:
        return f"{self.name} ({self.distribution} {self.version})" if self.version else self.name


class PackRule(NamedTuple):
    """A rule class under its full name, with its pack's measurements."""

    name: str
    rule_class: type[Rule]
    pack: Pack
    proof: PackProof | None

    @property
    def counts(self) -> Counts | None:
        """The rule's measured counts, if its pack ships them."""
        return self.proof.rules.get(self.rule_class.meta.name) if self.proof else None


class Plugins:
    """What the packs registered. Each hook is called when its results are first needed."""

    def __init__(self, packs: Iterable[Pack]) -> None:
        self.packs = list(packs)
        self._manager = pluggy.PluginManager(hooks.GROUP)
        self._manager.add_hookspecs(hooks)
        for pack in self.packs:
            if pack.module is not None:
                self._register(pack)

    @classmethod
    def installed(cls, disabled: Collection[str] = ()) -> Plugins:
        """Load every entry point, but for those whose name or distribution is `disabled`."""
        packs = [_load(entry, disabled) for entry in entry_points(group=hooks.GROUP)]
        return cls(sorted(packs, key=lambda pack: (not pack.built_in, pack.name)))

    @cached_property
    def rules(self) -> dict[str, PackRule]:
        """The rules by full name."""
        rules: dict[str, PackRule] = {}
        proofs: dict[Any, PackProof | None] = {}
        for pack, rule_class in self._collect("register_rules", _is_rule, "Rule classes"):
            name = rule_class.meta.name if pack.built_in else f"{pack.name}.{rule_class.meta.name}"
            if name in rules:
                pack.errors.append(f"the rule name {name} is taken by {rules[name].pack}")
                continue
            path = proof_path(rule_class)
            try:
                proofs[path] = proofs.get(path) or read_proof(path)
            except (OSError, ValueError):
                pack.errors.append(f"{path} is unreadable; write it again with `iris proof`")
            rules[name] = PackRule(name, rule_class, pack, proofs.get(path))
        return rules

    @cached_property
    def maskers(self) -> list[Masker]:
        """The functions that find secrets."""
        return [item for _, item in self._collect("register_maskers", callable, "functions")]

    @cached_property
    def readers(self) -> list[Reader]:
        """The readers of outside formats."""
        from ..readers.reader import Reader

        return self._named("register_readers", Reader, "readers")

    @cached_property
    def commands(self) -> list[click.Command]:
        """The subcommands of `iris`."""
        import click

        return self._named("register_commands", click.Command, "Click commands")

    @cached_property
    def routes(self) -> list[Any]:
        """The routes to serve beside the HTTP API."""
        return [item for _, item in self._collect("register_routes", bool, "route handlers")]

    @cached_property
    def backend(self) -> Backend | None:
        """The server's database and judge, if it is installed."""
        found = self._collect("register_backends", lambda b: isinstance(b, Backend), "backends")
        return next((backend for _, backend in found), None)

    def try_outside_hooks(self) -> None:
        """Call outside packs' cheap hooks, so that a fault in one is known at once."""
        own = {str(id(pack)) for pack in self.packs if pack.distribution in _OWN_DISTRIBUTIONS}
        for hook_name, results in (
            ("register_readers", "readers"),
            ("register_commands", "commands"),
        ):
            implementations = getattr(self._manager.hook, hook_name).get_hookimpls()
            if any(implementation.plugin_name not in own for implementation in implementations):
                getattr(self, results)

    @property
    def problems(self) -> list[Problem]:
        """What went wrong in the hooks that have been called so far."""
        return [
            Problem(pack.name, f"the pack {pack} is broken: {error}")
            for pack in self.packs
            for error in dict.fromkeys(pack.errors)
        ]

    def _register(self, pack: Pack) -> None:
        try:
            self._manager.register(pack.module, name=str(id(pack)))
        except (pluggy.PluginValidationError, ValueError) as error:
            pack.errors.append(str(error).splitlines()[0])
            pack.module = None
            return
        for hook in self._manager.get_hookcallers(pack.module) or ():
            if not hook.has_spec():
                known = ", ".join(_HOOK_NAMES)
                pack.errors.append(f"it implements the unknown hook {hook.name} (hooks: {known})")

    def _collect(
        self, hook_name: str, is_valid: Callable[[Any], bool], wanted: str
    ) -> Iterator[tuple[Pack, Any]]:
        # Implementations are called one by one, so that a failure is pinned on its pack.
        packs = {str(id(pack)): pack for pack in self.packs if pack.module is not None}
        for implementation in getattr(self._manager.hook, hook_name).get_hookimpls():
            if (pack := packs.get(implementation.plugin_name)) is None:
                continue
            try:
                returned = implementation.function()
                items = list(returned) if isinstance(returned, Iterable) else None
            except (Exception, SystemExit) as error:
                pack.errors.append(f"{hook_name} raised {type(error).__name__}: {error}")
                continue
            if items is not None and all(map(is_valid, items)):
                pack.registered[hook_name] = len(items)
                yield from ((pack, item) for item in items)
            else:
                pack.errors.append(f"{hook_name} must return a list of {wanted}")

    def _named(self, hook_name: str, expected: type, wanted: str) -> list[Any]:
        items: dict[str, Any] = {}
        found = self._collect(hook_name, lambda item: isinstance(item, expected), wanted)
        # Iris's own come first, so that a pack cannot take over `iris check`.
        for pack, item in sorted(found, key=lambda entry: entry[0].name not in ("core", "server")):
            if items.setdefault(item.name, item) is not item:
                pack.errors.append(f"{hook_name} reuses the name {item.name}")
        return list(items.values())


def _load(entry: EntryPoint, disabled: Collection[str]) -> Pack:
    metadata = entry.dist.metadata if entry.dist else None
    pack = Pack(entry.name, *((metadata["Name"], metadata["Version"]) if metadata else ("", "")))
    pack.disabled = pack.name in disabled or pack.distribution in disabled
    if not pack.disabled:
        try:
            pack.module = entry.load()
        except (Exception, SystemExit) as error:
            pack.errors.append(f"importing it raised {type(error).__name__}: {error}")
    return pack


def _is_rule(item: Any) -> bool:
    return isinstance(item, type) and issubclass(item, Rule) and hasattr(item, "meta")
