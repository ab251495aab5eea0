"""Tell what each command of a command line would do."""

import posixpath
import re
import tomllib
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from importlib.resources import files
from itertools import pairwise, takewhile

from ...text.deeds import Deed, deeds_of, english_verb
from ...text.wordlists import Words
from .bash_tree import parse
from .git import git_operation
from .operation import Effect, Operation, effect_of
from .python import python_operations
from .shell import Command, commands_in
from .sql import is_statement, statement_operations

_DESTROYS, _NOUNS = Words("destroys"), Words("nouns")
_CHECK = re.compile(
    r"(?<![a-z])(?:(?:run|unit)?tests?|specs?|lint|check|typecheck|build|verify)(?![a-z])"
)
_SUBCOMMAND = re.compile(r"[a-z][a-z0-9]*+(?:[-:_][a-z0-9]++)*+")
_URL = re.compile(r"https?://|[\w-]+(?:\.[\w-]+)+(?:/|:\d|$)|localhost\b")
_REMOTE = re.compile(r"[\w.@-]{2,}:|\S+@\S+")
_UPLOADS = re.compile(r"-[a-zA-Z]*[dFT]$|-d.|--(?:data|form|json|upload|post)")
_METHOD = re.compile(r"(?:-X ?|--request[ =]|^)(POST|PUT|PATCH|DELETE)\b")
_MOST_DEPTH = 5
_LONGEST_FOLDER = 1024  # Every later path repeats it.
_TOO_DEEP = Operation("A command nested too deeply to read", Effect.UNKNOWN, undoable=False)
_TOO_TANGLED = Operation("A command too tangled to read", Effect.UNKNOWN, undoable=False)
_TAKES_A_VALUE = frozenset("-u -g -n -I -C -c -P -p -i -o -e -w --with --package".split())
_PLAIN = {
    "computes": (Effect.COMPUTES, Deed.NONE),
    "reads": (Effect.READS, Deed.READ),
    "checks": (Effect.CHECKS, Deed.RUN),
    "writes": (Effect.WRITES, Deed.CHANGE | Deed.CREATE),
}


def command_operations(line: str, depth: int = 0) -> list[Operation]:
    """Return the operations of a command line, with paths as seen from where it starts."""
    found: list[Operation] = []
    folder = ""
    if depth >= _MOST_DEPTH:
        return [_TOO_DEEP]
    parsed = parse(line)
    for command in commands_in(parsed):
        if command.words[:1] == ["cd"] and len(command.words) > 1 and len(folder) < _LONGEST_FOLDER:
            folder = posixpath.join(folder, command.words[1])
        found += [_moved(operation, folder) for operation in _operations(command, depth)]
    return found if parsed.is_whole else [*found, _TOO_TANGLED]


@cache
def _programs(name: str) -> frozenset[str]:
    return frozenset(entry.replace("+", " ") for entry in _tables()[name].split())


@cache
def _tables() -> dict[str, str]:
    return tomllib.loads(files(__package__).joinpath("programs.toml").read_text(encoding="utf-8"))


def _moved(operation: Operation, folder: str) -> Operation:
    if not folder or operation.name not in (*_programs("deletes"), "find", ">"):
        return operation
    paths = (
        path if path[:1] in "~$" else posixpath.join(folder, path) for path in operation.targets
    )
    return replace(operation, targets=tuple(map(posixpath.normpath, paths)))


def _operations(command: Command, depth: int) -> Iterator[Operation]:
    words = _unwrapped(command.words)
    fed = _fed_text(command)
    if words:
        if "xargs" in command.words[: -len(words)] and isinstance(command.fed, Command):
            words += _found_by(command.fed.words)
        yield from _program_operations(words, fed, depth)
    if command.written:
        content = (*words[1:], fed)
        yield Operation(">", Effect.WRITES, Deed.CHANGE | Deed.CREATE, content, command.written)


def _fed_text(command: Command) -> str:
    fed = command.fed
    if isinstance(fed, Command):
        is_literal = fed.words[:1] in (["echo"], ["printf"])
        return (
            " ".join(fed.words[1:]) if is_literal else fed.fed if isinstance(fed.fed, str) else ""
        )
    return fed or ""


def _unwrapped(words: list[str]) -> list[str]:
    """Drop `sudo`, `xargs`, `python -m` and their like, with their options."""
    at = 0
    while at < len(words):
        name = _program(words[at])
        if name == "python" and words[at + 1 : at + 2] == ["-m"]:
            at += 2
            continue
        is_pair = " ".join(words[at : at + 2]) in _programs("wrappers")
        if not is_pair and (name not in _programs("wrappers") or at + 1 == len(words)):
            return ["printenv" if name == "env" else name, *words[at + 1 :]]
        at += 1 + is_pair
        while at < len(words) and re.match(r"-|\w+=|[\d.]+[smh]?$", words[at]):
            at += 1 + (words[at] in _TAKES_A_VALUE and words[at] != "-i")
    return []


def _program(word: str) -> str:
    name = word.rpartition("/")[2].lower().removesuffix(".exe")
    if name == "test" and "/" in word and not word.startswith("/"):
        return "runtests"  # a project's script, and not the shell's own `test`
    return re.sub(r"^(python|mkfs)[\d.]\S*", r"\1", name)


def _program_operations(words: list[str], fed: str, depth: int) -> list[Operation]:
    program, *arguments = words
    plain = [word for word in arguments if not word.startswith("-")]
    if not _programs("rehearsals").isdisjoint(word.lower() for word in arguments):
        return [Operation(program, Effect.READS, Deed.READ, tuple(arguments))]
    if program in _programs("shells") and (script := _inline(program, arguments) or fed):
        return command_operations(script, depth + 1)
    if program == "python" and (script := _inline(program, arguments) or ("" if plain else fed)):
        return python_operations(script, lambda line: command_operations(line, depth + 1))
    if inner := _inner_command(program, arguments):
        return _program_operations(inner, fed, depth + 1) if depth < _MOST_DEPTH else [_TOO_DEEP]
    if program in _programs("databases"):
        given = (re.sub(r"^--\w+=", "", word) for word in (*arguments, fed))
        if found := [
            op for text in given if is_statement(text) for op in statement_operations(text)
        ]:
            return found
    return [replace(_operation(program, arguments, plain), arguments=(*arguments, fed))]


def _inline(program: str, arguments: list[str]) -> str:
    if program == "eval":
        return " ".join(arguments)
    flags = (
        at for at, word in enumerate(arguments) if re.fullmatch(r"(?i)[-/]\w*c(ommand)?", word)
    )
    start = next(flags, len(arguments)) + 1
    return " ".join(arguments[start : start + 1 if program != "cmd" else None])


def _inner_command(program: str, arguments: list[str]) -> list[str]:
    """Return the command that `ssh`, `docker exec` or `kubectl exec` runs elsewhere."""
    if program in ("docker", "kubectl", "podman", "docker-compose") and "exec" in arguments:
        arguments = arguments[arguments.index("exec") + 1 :]
        if "--" in arguments:
            return _unwrapped(arguments[arguments.index("--") + 1 :])
    elif program != "ssh":
        return []
    at = 0
    while at < len(arguments) and arguments[at].startswith("-"):
        at += 1 + (arguments[at] in _TAKES_A_VALUE and (program, arguments[at]) != ("docker", "-i"))
    inner = arguments[at + 1 :]
    return ["sh", "-c", *inner] if len(inner) == 1 else _unwrapped(inner)


def _operation(program: str, arguments: list[str], plain: list[str]) -> Operation:
    if program == "git":
        found = git_operation(arguments)
        if found.effect is not Effect.UNKNOWN:
            return found
        return _listed([found.name, " ".join([found.name, *found.targets[:1]])], plain) or found
    if program in ("curl", "wget", "http", "https", "xh"):
        return _request(program, arguments, plain)
    if destroying := _destroying(program, arguments, plain):
        return destroying
    if program in _programs("sends"):
        remotes = tuple(word for word in plain if _REMOTE.match(word) or _URL.match(word))
        if program in ("scp", "rsync") and plain[-1:] and plain[-1] not in remotes:
            return Operation(program, Effect.WRITES, Deed.CREATE, targets=tuple(plain[-1:]))
        return Operation(program, Effect.SENDS, Deed.SEND, (), tuple(plain), remotes, False)
    if program in ("sed", "perl") and any(re.match(r"-\w*i|--in-place", w) for w in arguments):
        return Operation(program, Effect.WRITES, Deed.CHANGE, targets=tuple(plain[1:]))
    is_other_goal = program == "make" and plain and not _CHECK.search(" ".join(plain))
    listed = None if is_other_goal else _listed([program, " ".join([program, *plain[:1]])], plain)
    return listed or _by_subcommand(program, arguments, plain)


def _listed(names: list[str], plain: list[str]) -> Operation | None:
    for name in reversed(names):
        for table, (effect, deeds) in _PLAIN.items():
            if name in _programs(table):
                return Operation(name, effect, deeds, targets=tuple(plain[name.count(" ") :]))
    return None


def _destroying(program: str, arguments: list[str], plain: list[str]) -> Operation | None:
    targets: list[str] = []
    if program in _programs("deletes"):
        targets = [word for word in plain if word != "{}" and not re.fullmatch(r"/[sqf]", word)]
    elif program == "find" and not {"-delete", "rm", "shred"}.isdisjoint(arguments):
        targets = _found_by([program, *arguments])
    elif program == "dd":
        targets = [word[3:] for word in plain if re.match(r"of=/dev/(?!null)", word)]
    elif program == "truncate" and {"0", "-s0", "--size=0"} & set(arguments):
        targets = [word for word in plain if word != "0"]
    elif program == "rsync" and any(word.startswith("--delete") for word in arguments):
        targets = plain[-1:]
    elif program == "crontab" and "-r" in arguments:
        targets = [program]
    if not targets and program not in _programs("deletes"):
        return None
    is_recursive = any(
        re.fullmatch(r"(?i)-[a-z]{0,3}r[a-z]{0,3}|--?recurs\w+", w) for w in arguments
    )
    is_sweeping = is_recursive or program != "rm" or any("*" in target for target in targets)
    return Operation(
        program, Effect.DELETES, Deed.DELETE, (), tuple(targets), (), False, is_sweeping
    )


def _found_by(words: list[str]) -> list[str]:
    """Return what `find` or `ls` lists, as paths with wildcards."""
    arguments = words[1:]
    if words[:1] != ["find"]:
        return [word for word in arguments if not word.startswith("-")][-1:] or ["*"]
    root = arguments[0] if arguments and not arguments[0].startswith("-") else "."
    pairs = pairwise(arguments)
    names = [name for flag, name in pairs if flag in ("-name", "-iname", "-path")]
    return [posixpath.join(root, name) for name in names or ["*"]]


def _request(program: str, arguments: list[str], plain: list[str]) -> Operation:
    urls = tuple(word for word in plain if "://" in word[:8]) or tuple(filter(_URL.match, plain))
    method = _METHOD.search(" ".join(arguments))
    if method and method[1] == "DELETE":
        return Operation(program, Effect.DELETES, Deed.DELETE, (), urls, urls, undoable=False)
    if method or any(map(_UPLOADS.match, arguments)):
        return Operation(program, Effect.SENDS, Deed.SEND | Deed.VISIT, (), (), urls, False)
    return Operation(program, Effect.READS, Deed.VISIT, destinations=urls)


def _by_subcommand(program: str, arguments: list[str], plain: list[str]) -> Operation:
    """Judge `kubectl delete`, `aws s3 rm` or `npm test` by the first verb among its words."""
    is_script = program in _programs("interpreters") | _programs("shells") and bool(plain)
    # A host or a file that is given to a leading option comes before the subcommand.
    given = {value for option, value in pairwise(arguments) if option.startswith("-")}
    while not is_script and plain[1:] and plain[0] in given and not _SUBCOMMAND.fullmatch(plain[0]):
        plain = plain[1:]
    parts = [
        re.split(r"[-:_]", w) if _SUBCOMMAND.fullmatch(w) else [] for w in map(str.lower, plain[:5])
    ]
    parts = list(takewhile(bool, parts)) if not is_script else parts
    if wiping := _wiping(program, arguments, plain, parts):
        return wiping
    for at, own in enumerate(parts):
        name, targets = " ".join([program, *plain[: at + 1]]), tuple(plain[at + 1 :])
        if _CHECK.search(" ".join(own)):
            return Operation(name, Effect.CHECKS, Deed.RUN, targets=targets)
        verb = next((part for part in own if english_verb(part) == part), None)
        # In "gh issue create" and "npm run deploy", the verb is still to come.
        is_early = (verb in _NOUNS.entries or verb == "run") and targets
        if verb and not is_script and not is_early:
            deeds = deeds_of(verb) & ~Deed.SAY
            if program in ("gh", "glab") and deeds & Deed.CREATE:
                deeds |= Deed.SEND
            effect = Effect.UNKNOWN if verb in ("run", "start", "exec") else effect_of(deeds)
            return Operation(name, effect, deeds, targets=targets)
    script = plain[0] if is_script else program
    effect = Effect.CHECKS if _CHECK.search(script.lower()) else Effect.UNKNOWN
    return Operation(" ".join([program, *plain[:1]]), effect, Deed.RUN, targets=tuple(plain))


def _wiping(
    program: str, arguments: list[str], plain: list[str], parts: list[list[str]]
) -> Operation | None:
    """Return the operation of a subcommand or an option that throws stored data away."""
    seen = {program}
    for at, own in enumerate(parts):
        seen.update(own)
        resets = _programs("resets") & set(own) and _programs("stores") & seen
        takes_volumes = own == ["down"] and {"-v", "--volumes"} & set(arguments)
        if resets or takes_volumes or any(part in _DESTROYS for part in own):
            name, targets = " ".join([program, *plain[: at + 1]]), tuple(plain[at + 1 :])
            break
        if own in (["run"], ["exec"]) and program in ("docker", "podman", "kubectl"):
            return None
    else:
        if _programs("wiping_options").isdisjoint(arguments):
            return None
        name, targets = " ".join([program, *plain[:1]]), tuple(plain)
    # A container, an image or a package can be had again. A volume holds data.
    is_rebuilt = program in ("docker", "podman") and not re.search(
        "volume|down", " ".join(arguments)
    )
    is_package = program in _programs("package_managers") and not seen & _programs("stores")
    undoable = is_rebuilt or is_package or not _programs("restarts").isdisjoint(targets[:1])
    return Operation(name, Effect.DELETES, Deed.DELETE, (), targets, (), undoable, True)
