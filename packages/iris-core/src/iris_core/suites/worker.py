"""The process in which `--agent` runs, so that a hang or a hard crash costs only one case."""

import json
import os
import sys
import threading
import time
from functools import reduce
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue
from typing import Any, TextIO

from .calling import Caller, described

_SECONDS_TO_EXIT = 5


def main(name: str) -> None:
    """Say whether the agent loaded. Then answer each line of stdin, a case, with a line."""
    # The agent's own prints go to stderr, and it has nothing to read.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    cases: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=[requests, cases], daemon=True).start()
    try:
        caller = Caller(_loaded(name))
    except BaseException as error:
        _send({"error": described(error)}, replies)
        return
    _send({}, replies)
    while case := cases.get():
        _send(caller.attempt(json.loads(case)), replies)
    caller.close()


def _loaded(name: str) -> Any:
    module, _, attributes = name.rpartition(":")
    folder = Path.cwd()
    if module.endswith(".py"):
        folder, module = Path(module).resolve().parent, Path(module).stem
    sys.path[:0] = [str(folder), str(Path.cwd())]
    function = reduce(getattr, attributes.split("."), import_module(module))
    if not callable(function):
        raise TypeError(f"{attributes} is no function. Write one that takes the input and calls it")
    return function


def _listen(requests: Any, cases: "SimpleQueue[bytes]") -> None:
    for line in requests:
        cases.put(line)
    cases.put(b"")
    time.sleep(_SECONDS_TO_EXIT)  # Iris has gone, and the agent may be stuck.
    os._exit(1)


def _send(reply: dict[str, Any], replies: TextIO) -> None:
    print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
