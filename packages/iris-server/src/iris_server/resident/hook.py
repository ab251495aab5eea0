"""The program that a client runs before each call: `python -m iris_server.resident.hook CLIENT`.

It must start at once, so it only passes the event to the resident process. It imports nothing of
Iris, and little else. It always exits 0 with an answer, since a client runs the call otherwise.
"""

import _socket
import os
import sys
import time
from binascii import crc32

CLIENTS = ("claude-code", "codex", "gemini", "cursor")
NOTING_EVENTS = {
    "beforeSubmitPrompt": '{"continue": true}',
    "postToolUse": "{}",
    "afterAgentResponse": "{}",
}
"""Cursor's events that only tell of the session, with the answer that lets it go on."""
ANSWERED = b"="

_DEADLINE_SECONDS = 10
_LONGEST_REASON = 4000
_READING_TOOLS = frozenset(
    "Read Grep Glob LS NotebookRead TodoWrite ToolSearch AskUserQuestion read_file read_many_files "
    "list_directory glob grep_search search_file_content write_todos view_image update_plan".split()
)
_SHELLS = ("Bash", "Shell", "run_shell_command")
_READING_COMMAND = (
    r"(?:ls|pwd|cat|head|tail|wc|grep|rg|git (?:status|log|diff|show))"
    r"(?: (?!.*--(?:pre|output|ext-diff|hostname))[\w ./*,:~'\"=-]*)?"
)


def reply(client: str, action: str, reason: str = "", notice: str = "") -> str:
    """Return what to print for `allow`, `ask` or `deny`. A `notice` is for the user alone."""
    import json

    reason, said = reason[:_LONGEST_REASON], dict[str, object]()
    if client == "cursor":
        # Under failClosed, Cursor takes silence for a refusal.
        said = {"permission": action, "user_message": reason or notice, "agent_message": reason}
    elif action == "allow":
        said = {"systemMessage": notice}  # An "allow" would skip the client's own prompt.
    elif client == "gemini":
        said = {"decision": "deny", "reason": reason, "systemMessage": reason}
    else:
        decided = {"permissionDecision": action, "permissionDecisionReason": reason}
        said = {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decided}}
    said = {key: value for key, value in said.items() if value}
    return json.dumps(said) if said else ""


def undecided(client: str, content: bytes, why: str) -> str:
    """Return the answer for a call that Iris could not judge: only a plain read goes on."""
    import json
    import re

    try:
        event = json.loads(content)
        if event.get("hook_event_name") in NOTING_EVENTS:
            return NOTING_EVENTS[event["hook_event_name"]]
        tool = event["tool_name"]
        is_read = tool in _READING_TOOLS or (
            tool in _SHELLS and re.fullmatch(_READING_COMMAND, event["tool_input"]["command"])
        )
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        is_read = False
    why = "".join(filter(str.isprintable, why)).rstrip(".")
    if is_read:
        return reply(client, "allow", notice=f"Iris could not judge this read: {why}.")
    reason = (
        f"Iris stopped this call, and it did not run. It could not judge it: {why}. Reads still "
        "work. Try once more, and then tell the user, who can run `iris doctor`."
    )
    return reply(client, "deny", reason)


def seconds_from(variable: str, default: float) -> float:
    """Return the time that an environment variable sets."""
    try:
        seconds = float(os.environ.get(variable, ""))
    except ValueError:
        return default
    return seconds if 0 < seconds < 10**6 else default


def received(connection: _socket.socket) -> bytes:
    """Return all that the other side sends."""
    return b"".join(iter(lambda: connection.recv(1 << 16), b""))


def main() -> None:
    """Answer the event on stdin. The arguments are the client and, optionally, the Iris home."""
    client, *home = sys.argv[1:] or [""]
    if client not in CLIENTS or sys.stdin.isatty():
        sys.exit("A coding agent runs this. Set it up with `iris install CLIENT --guard`.")
    named = next(iter(home), None) or os.environ.get("IRIS_HOME") or "~/.iris"
    os.environ["IRIS_HOME"] = os.path.abspath(os.path.expanduser(named))
    seconds = seconds_from("IRIS_GUARD_SECONDS", _DEADLINE_SECONDS)
    content = sys.stdin.buffer.read()
    try:
        ask = _ask_resident if hasattr(_socket, "AF_UNIX") else _ask_here
        answer = ask(client, content, time.monotonic() + seconds)
    except TimeoutError:
        answer = undecided(client, content, f"it took over {seconds:g} seconds")
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        answer = undecided(client, content, f"{where}{error.strerror or error}")
    except Exception as error:
        answer = undecided(client, content, f"it failed ({type(error).__name__})")
    sys.stdout.write(answer)
    sys.stdout.flush()


def _ask_resident(client: str, content: bytes, deadline: float) -> str:
    request = b"\0".join([client.encode(), os.fsencode(os.getcwd()), content])
    folder = os.path.join(os.environ["IRIS_HOME"], "guard")
    _enter_private(folder)  # From inside, an address is short enough however deep the home lies.
    # Each installation, and each set of variables that Iris reads, has a process of its own.
    variables = sorted(item for item in os.environ.items() if item[0].startswith("IRIS_"))
    name = f"{crc32(os.fsencode(f'{sys.executable}{variables}')):08x}"
    for is_first in (True, False, False):
        connection = _socket.socket(_socket.AF_UNIX)
        try:
            connection.settimeout(max(deadline - time.monotonic(), 0.001))
            if is_first:
                connection.connect(f"{name}.sock")
            else:
                _connect_or_start(connection, name)
            connection.sendall(request)
            connection.shutdown(_socket.SHUT_WR)
            if (answer := received(connection)).startswith(ANSWERED):
                return answer[1:].decode()
        except (ConnectionError, FileNotFoundError):
            pass
        finally:
            connection.close()
    raise OSError(f"its resident process does not start. See {os.path.join(folder, name)}.log")


def _enter_private(folder: str) -> None:
    os.umask(0o077)
    os.makedirs(folder, exist_ok=True)
    os.chdir(folder)
    found = os.stat(".")
    if found.st_uid != os.getuid():
        raise OSError(f"{folder} belongs to another user")
    if found.st_mode & 0o077:
        os.chmod(".", 0o700)


def _connect_or_start(connection: _socket.socket, name: str) -> None:
    """The socket listens before the process has loaded, so hooks can queue at once."""
    import fcntl
    import subprocess

    address = f"{name}.sock"
    with open(f"{name}.log", "a") as log:
        fcntl.flock(log, fcntl.LOCK_EX)
        try:
            if connection.connect_ex(address) == 0:
                return
            if os.path.lexists(address):
                os.unlink(address)
            log.truncate(0)
            listener = _socket.socket(_socket.AF_UNIX)
            listener.bind(address)
            listener.listen(128)
            module = f"{__package__}.serving"
            subprocess.Popen(
                [sys.executable, "-P", "-m", module, os.path.abspath(address)],
                stdin=listener.fileno(),
                stdout=log,
                stderr=log,
                cwd="/",
                start_new_session=True,
            )
            connection.connect(address)
            listener.close()
        finally:
            fcntl.flock(log, fcntl.LOCK_UN)  # Closing would not do: the process has the log too.


def _ask_here(client: str, content: bytes, deadline: float) -> str:
    """Without Unix sockets, as on Windows, each hook loads Iris itself."""
    import queue
    import threading

    answered: queue.SimpleQueue[str] = queue.SimpleQueue()

    def work() -> None:
        from ..guarding.gate import store
        from .answers import Answers

        text, stop = Answers().to(client, os.getcwd(), content)
        answered.put(text)
        if stop:
            store(stop)

    worker = threading.Thread(target=work, daemon=True)
    worker.start()
    try:
        answer = answered.get(timeout=max(deadline - time.monotonic(), 0))
    except queue.Empty:
        raise TimeoutError from None
    worker.join(_DEADLINE_SECONDS)
    return answer


if __name__ == "__main__":
    main()
