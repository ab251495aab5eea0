"""Parse a command line into the commands that it would run. Quoted text is data."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Node

    from .bash_tree import Parsed

_VARIABLE = re.compile(r"\$\{?(\w+)\}?")
_MOST_GROWTH = 100_000
_NO_FILES = ("/dev/null", "/dev/stderr", "/dev/stdout", "/dev/tty")


class Command(NamedTuple):
    """A simple command. `fed` is the text or the command on its stdin."""

    words: list[str]
    fed: str | Command | None = None
    written: tuple[str, ...] = ()


def commands_in(parsed: Parsed) -> list[Command]:
    """Return the commands in chains, pipes, loops and substitutions, in order."""
    return list(_Walk(parsed).commands(parsed.tree.root_node))


class _Walk:
    def __init__(self, parsed: Parsed) -> None:
        self._parsed = parsed
        self._variables: dict[str, str] = {}
        self._redirects: dict[int, list[Node]] = {}
        # Each `a=$a$a` doubles a value, so forty of them would take all memory.
        self._room = _MOST_GROWTH + len(parsed.source)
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
                self._variables[self._text(name)] = self._word(value)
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
        is_piped = node.id in self._piped or node.start_byte in self._parsed.after_pipes
        fed: str | Command | None = previous if is_piped else None
        for redirect in redirects:
            for child in redirect.named_children:
                if child.type == "heredoc_body":
                    fed = self._text(child)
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
        text = self._text(node)
        if node.type == "raw_string":
            return text[1:-1]
        if node.type in ("concatenation", "command_name"):
            return "".join(map(self._word, node.children))
        if node.type == "string":
            text = text[1:-1].replace('\\"', '"')
        elif node.type == "word":
            text = text.removeprefix("\\").replace("\\ ", " ")
        return _VARIABLE.sub(self._expanded, text)

    def _expanded(self, variable: re.Match[str]) -> str:
        value = self._variables.get(variable[1])
        if value is None or len(value) > self._room:
            return variable[0]
        self._room -= len(value)
        return value

    def _text(self, node: Node) -> str:
        return self._parsed.source[node.start_byte : node.end_byte].decode(errors="replace")


def _last_command(node: Node) -> Node:
    """Return the command that a redirect or a pipe around this node applies to."""
    while node.type in ("redirected_statement", "list", "pipeline", "negated_command"):
        node = node.child_by_field_name("body") or node.named_children[-1]
    return node
