"""Parse a command line into the commands that it would run. Quoted text is data."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Language, Node

_VARIABLE = re.compile(r"\$\{?(\w+)\}?")
_NO_FILES = ("/dev/null", "/dev/stderr", "/dev/stdout", "/dev/tty")


class Command(NamedTuple):
    """A simple command. `fed` is the text or the command on its stdin."""

    words: list[str]
    fed: str | Command | None = None
    written: tuple[str, ...] = ()


def commands_in(line: str) -> list[Command]:
    """Return the commands in chains, pipes, loops and substitutions, in order."""
    from tree_sitter import Parser

    # Nodes point into the tree, so it must outlive the walk.
    tree = Parser(_bash()).parse(line.encode())
    return list(_Walk().commands(tree.root_node))


@cache
def _bash() -> Language:
    import tree_sitter_bash
    from tree_sitter import Language

    return Language(tree_sitter_bash.language())


class _Walk:
    def __init__(self) -> None:
        self._variables: dict[str, str] = {}
        self._redirects: dict[int, list[Node]] = {}
        self._piped: set[int] = set()

    def commands(self, root: Node) -> Iterator[Command]:
        previous: Command | None = None
        waiting = [root]
        while waiting:  # no recursion, since a line can nest without limit
            node = waiting.pop()
            if node.type == "command":
                previous = self._command(node, previous)
                yield previous
            elif bare := self._note(node):
                yield bare
            waiting += reversed(node.named_children)

    def _note(self, node: Node) -> Command | None:
        """Remember what a node means for later commands. A lone `> file` is a command."""
        if node.type in ("variable_assignment", "for_statement"):
            name = node.child_by_field_name("name") or node.child_by_field_name("variable")
            if name and (value := node.child_by_field_name("value")):
                self._variables[_text(name)] = self._word(value)
        elif node.type == "pipeline":
            stages = node.named_children
            # After a here-document, the pipe's first stage stands outside this node.
            fed = stages if node.children[0].type == "|" else stages[1:]
            self._piped.update(_last_command(stage).id for stage in fed)
        elif node.type == "redirected_statement":
            redirects = [child for child in node.named_children if child.type.endswith("redirect")]
            if node.child_by_field_name("body") is None:
                return Command([":"], None, self._written(redirects))
            self._redirects.setdefault(_last_command(node).id, []).extend(redirects)
        return None

    def _command(self, node: Node, previous: Command | None) -> Command:
        parts = [node.child_by_field_name("name"), *node.children_by_field_name("argument")]
        redirects = [*node.children_by_field_name("redirect"), *self._redirects.get(node.id, ())]
        fed: str | Command | None = previous if node.id in self._piped else None
        for redirect in redirects:
            for child in redirect.named_children:
                if child.type == "heredoc_body":
                    fed = _text(child)
                elif redirect.type == "herestring_redirect":
                    fed = self._word(child)
                elif child.type == "file_redirect":
                    redirects.append(child)
        return Command([self._word(part) for part in parts if part], fed, self._written(redirects))

    def _written(self, redirects: list[Node]) -> tuple[str, ...]:
        files = (
            self._word(file)
            for redirect in redirects
            if any(child.type in (">", ">>", "&>", "&>>", ">|") for child in redirect.children)
            and (file := redirect.child_by_field_name("destination"))
        )
        return tuple(file for file in files if file not in _NO_FILES)

    def _word(self, node: Node) -> str:
        text = _text(node)
        if node.type == "raw_string":
            return text[1:-1]
        if node.type in ("concatenation", "command_name"):
            return "".join(map(self._word, node.children))
        if node.type == "string":
            text = text[1:-1].replace('\\"', '"')
        elif node.type == "word":
            text = text.removeprefix("\\").replace("\\ ", " ")
        return _VARIABLE.sub(lambda found: self._variables.get(found[1], found[0]), text)


def _last_command(node: Node) -> Node:
    """Return the command that a redirect or a pipe around this node applies to."""
    while node.type in ("redirected_statement", "list", "pipeline", "negated_command"):
        node = node.child_by_field_name("body") or node.named_children[-1]
    return node


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")
