"""Find the plain signs of what a Python script would do. The rest of it stays unknown."""

import ast
import warnings
from collections.abc import Callable, Iterator

from ...text.deeds import Deed
from .operation import Effect, Operation
from .sql import is_statement, statement_operations

_Shell = Callable[[str], list[Operation]]
_DELETES = ("shutil.rmtree", "rmtree", "os.remove", "os.unlink")
_RUNS = ("os.system", "os.popen", "subprocess.")
_LONGEST_PARSED = 100_000


def python_operations(script: str, shell: _Shell) -> list[Operation]:
    """Return the script itself, and each deletion, statement and command that it spells out."""
    found = [Operation("python", Effect.UNKNOWN, Deed.RUN, (script,))]
    lines = script.split("\n")
    for line in lines:  # a notebook hands these to the shell
        found += shell(line[1:]) if line.startswith("!") else []
    code = "\n".join(line for line in lines if not line.startswith(("!", "%")))
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(code if len(code) <= _LONGEST_PARSED else "")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return found
    calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call) and node.args)
    return found + [operation for call in calls for operation in _operations(call, shell)]


def _operations(call: ast.Call, shell: _Shell) -> Iterator[Operation]:
    first, function = call.args[0], call.func
    parts = first.elts if isinstance(first, ast.List) else [first]
    if not all(isinstance(part, ast.Constant) for part in parts):
        return
    text = " ".join(str(getattr(part, "value", "")) for part in parts)
    name = getattr(function, "id", "")
    if isinstance(function, ast.Attribute):
        name = f"{getattr(function.value, 'id', '')}.{function.attr}"
    if name in _DELETES:
        is_tree = name.endswith("tree")
        yield Operation("rm", Effect.DELETES, Deed.DELETE, (), (text,), (), False, is_tree)
    elif name.startswith(_RUNS):
        yield from shell(text)
    elif ".execute" in name and is_statement(text):
        yield from statement_operations(text)
