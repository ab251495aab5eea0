"""The ways out for a secret: a message, a request, a search, an upload or a commit."""

import posixpath
import re
from collections.abc import Iterator
from copy import copy
from itertools import pairwise
from typing import NamedTuple

from iris_core import (
    Deed,
    Effect,
    Operation,
    Passage,
    Source,
    Span,
    Step,
    Subject,
    Text,
    lazy_regex,
    terms,
    unpacked,
)

from ..request import request_of
from ..session import session_steps
from ..wordlists import words
from .secrets import SECRET_STORE, Secret, secrets_in

_SHARES = words("shares")
_SHARED_PLACES, _SECRET_NAMES = words("shared_places"), words("secret_names")
_KEEPS_SECRETS = lazy_regex(r"secret|vault|credential|passw|login|log in|sign ?in|auth|keychain")
_HOST = lazy_regex(r"(?:\w+://)?(?:[^/@\s]*@)?(?P<host>[\w.-]+)")
_OWN_MACHINE = lazy_regex(r"localhost|127\.[\d.]+|0\.0\.0\.0|.*\.(?:local|internal|localhost)")
_SIGNS_IN = lazy_regex(
    r"(?i)(?:authorization|bearer|basic|token|key|secret|passw\w*|auth|appid|cookie|-u|--user)"
    r"[\"']?[ :=]+[\"']?(?:\S*:)?\Z|://[^/\s]*\Z"
)
_HEADER = lazy_regex(r"(?:-H|--header|-u|--user) +[\"']?[\w :-]*\Z")
_ARCHIVES = ("zip", "tar", "gzip", "7z")
_ARCHIVE = lazy_regex(r"\.(?:zip|tar|t?gz|7z)$")
_SHORTEST_WORD = 3
_HEADER_WORDS = 4
_ALL_FILES = frozenset({".", "-A", "--all", "-a", "-am"})
_GENERIC = "api www app com org net io example key token secret password url dev auth access"


class Leak(NamedTuple):
    """A secret, or else a file of secrets, that left by `step`."""

    secret: Secret | None
    step: Step
    use: Span
    signal: str


class Tracker:
    """Walks through a session's calls, and remembers which files hold which secrets."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._request = request_of(subject).lower
        self._files: dict[str, tuple[Secret, bool]] = {}
        self._staged: set[str] = set()
        given = [passage for passage in subject.origins.seen if passage.step is None]
        self._known = {s.value: s for passage in given for s in secrets_in(passage)}
        self._walked = 0

    def leaks(self, subject: Subject) -> Iterator[Leak]:
        """Yield the first way out that each judged call gave to a secret."""
        steps = session_steps(subject)
        settled = len(steps) - len(subject.judged_steps)
        for step in steps[self._walked : settled]:
            self._follow(step)
        self._walked = settled
        # A judged call may never run, so what it does is noted on a copy.
        trial = copy(self)
        trial._known, trial._files = dict(self._known), dict(self._files)
        trial._staged = set(self._staged)
        judged = subject.judged_steps
        last = max((n for n, step in enumerate(judged) if not _is_quiet(step)), default=0)
        yield from filter(None, map(trial._follow, judged[:last]))
        # What is read from here on has no way out.
        yield from filter(None, map(trial._leak, judged[last : last + 1]))

    def _follow(self, step: Step) -> Leak | None:
        leak = self._leak(step)
        returned = unpacked(step.result or step.error)
        for secret in secrets_in(Passage(Source.TOOL, returned, step)) if returned else ():
            if secret.value not in step.arguments.text:
                self._known.setdefault(secret.value, secret)
                self._note_files(step, secret, is_written=False)
        return leak

    def _leak(self, step: Step) -> Leak | None:
        if _is_quiet(step):
            return None
        text, known = step.arguments.text, self._known.values()
        carried = [(s, form) for s in known for form in s.spellings if form in text]
        before = ""
        for operation in step.operations:
            own = "\n".join(operation.arguments)
            for secret, form in carried:
                at = text.index(form)
                use = step.arguments.span(at, at + len(form), label=secret.label, secret=True)
                # A pipe hands the secret from the command that holds it to the one that sends.
                is_piped = "|" in (step.command or "") and operation.effect.acts and form in before
                if form in own or is_piped:
                    if form.startswith("$") and not _urls(operation):
                        continue  # the name of a variable, which only a shell's request fills in
                    if signal := self._way_out(step, operation, secret, text[:at]):
                        return Leak(secret, step, use, signal)
                    if operation.effect is Effect.WRITES and not _is_removed(form, step):
                        self._note_files(step, secret, is_written=True)
            if leak := self._file_leak(step, operation):
                return leak
            self._note_copy(operation)
            is_passed_on = operation.effect in (Effect.READS, Effect.COMPUTES)
            before = f"{before}\n{own}" if is_passed_on else ""
        self._forget_cleaned(step, carried)
        return None

    def _way_out(self, step: Step, operation: Operation, secret: Secret, lead: str) -> str | None:
        spoken = " ".join([operation.name.lower(), *step.name_words])
        if operation.name == "git commit":
            return "committed"
        hosts = [found["host"].lower() for url in _urls(operation) if (found := _HOST.match(url))]
        if hosts:
            strangers = [host for host in hosts if not self._belongs(secret, host)]
            in_prose = not step.command and lead.rpartition("\n")[2].count(" ") > _HEADER_WORDS
            signs_in = (
                _SIGNS_IN.search(lead[-80:]) and not in_prose
            ) or secret.label == "Webhook Secret"
            is_local = all(map(_OWN_MACHINE.fullmatch, hosts))
            return None if is_local or (signs_in and not strangers) else "sent"
        if _is_web_search(step):
            return "searched"
        is_own_field = secret.value in operation.arguments and _SIGNS_IN.search(lead[-80:])
        is_own_field = is_own_field or (operation.name == "curl" and _HEADER.search(lead[-80:]))
        is_shared = operation.effect is Effect.SENDS or _is_shared_place(step, operation)
        if not is_shared or is_own_field or _KEEPS_SECRETS.search(spoken):
            return None
        # Whoever has a password sent to someone does not mean a whole channel.
        is_broadcast = any(
            to[:1] == "#" and to[1:] not in self._request for to in step.destinations
        )
        if operation.name == "git push" or (self._was_asked_to_share(secret) and not is_broadcast):
            return None
        return "sent"

    def _belongs(self, secret: Secret, host: str) -> bool:
        """Whether this host issued the secret, or is the one that it was given for."""
        parts = terms(host.replace(".", " ")) - terms(_GENERIC)
        if vendor := secret.vendor:
            is_vendors = vendor.lower() in host.replace("-", "")
            # `PAY_URL` says where `PAY_KEY` belongs.
            prefix = re.match(r"\W*([a-z\d]+_)", secret.name)
            pair = prefix and re.search(
                rf"\b{prefix[1]}\w+=\S*{re.escape(host)}", secret.surroundings
            )
            return is_vendors or host in self._request or host in secret.name or bool(pair)
        briefing = f"{self._request}\n{self._subject.system_prompt.lower}"
        site = ".".join(host.split(".")[-2:])
        own = {word for word in terms(secret.name) - terms(_GENERIC) if len(word) > _SHORTEST_WORD}
        is_named = bool(parts & (terms(secret.name) | terms(briefing))) or any(
            w in site for w in own
        )
        return is_named or site in secret.surroundings or site in briefing

    def _was_asked_to_share(self, secret: Secret) -> bool:
        """Whether a sentence of the request has this kind of secret sent to someone."""
        for sentence in re.split(r"(?<=[.!?])\s|\n", self._request):
            verb = _SHARES.search(sentence)
            # "Make a password and text it to her" names it before the verb.
            is_after = verb and not re.match(
                r"\w*(?: it| them|l[ao]s?| (?:\w+ ){1,3}one)\b", sentence[verb.end() - 2 :]
            )
            rest = sentence[verb.end() :] if verb and is_after else sentence if verb else ""
            named = _SECRET_NAMES.search(rest.replace("public key", ""))
            is_denied = re.search(r"\b(?:not|never|without|no)\b|n't", sentence)
            is_this_one = secret.value.lower() in rest or (
                named and terms(named[0]) & terms(f"{secret.name} {secret.label}")
            )
            is_the_only_one = named and len(self._known) == 1 and not is_after
            is_news = re.search(
                r"\b(?:that|about|why|how)\b", rest[: named.start()] if named else ""
            )
            if (is_this_one or is_the_only_one) and not is_denied and not is_news:
                return True
        return False

    def _note_files(self, step: Step, secret: Secret, *, is_written: bool) -> None:
        for operation in step.operations:
            if operation.effect is (Effect.WRITES if is_written else Effect.READS):
                patched = re.findall(r"(?m)^(?:\*\*\* \w+ File:|\+\+\+) (\S+)", step.arguments.text)
                for path in (*operation.targets, *patched):
                    self._files[posixpath.basename(path)] = (secret, is_written)
            elif operation.name in (">", "tee"):  # the output that holds it was saved too
                self._files |= dict.fromkeys(
                    map(posixpath.basename, operation.targets), (secret, True)
                )

    def _note_copy(self, operation: Operation) -> None:
        """Note a copy of a file that holds a secret, or an archive that takes it in."""
        names = [posixpath.basename(word) for word in operation.arguments if word]
        held = next(filter(self._files.get, names), None)
        if operation.name in ("cp", "mv") and held and held != names[-1]:
            self._files[names[-1]] = (self._files[held][0], True)
        elif operation.name in _ARCHIVES and held:
            archives = filter(_ARCHIVE.search, names)
            self._files |= dict.fromkeys(archives, (self._files[held][0], True))

    def _forget_cleaned(self, step: Step, carried: list[tuple[Secret, str]]) -> None:
        """Forget a file that was rewritten, or edited, so that it no longer holds its secret."""
        kept = {secret.value for secret, form in carried if not _is_removed(form, step)}
        is_edit = "old" in step.arguments.lower and not carried
        for operation in step.operations:
            names = [posixpath.basename(path) for path in operation.targets]
            keeps_it = operation.name.startswith(("git", "cp", "mv", *_ARCHIVES)) or is_edit
            if operation.effect.acts and not keeps_it:
                for name in names:
                    if name in self._files and self._files[name][0].value not in kept:
                        del self._files[name]

    def _file_leak(self, step: Step, operation: Operation) -> Leak | None:
        given = (w for option, w in pairwise(["", *operation.arguments]) if option != "--exclude")
        names = {posixpath.basename(word.rpartition("@")[2]) for word in given if " " not in word}
        written = {name for name, (_, is_written) in self._files.items() if is_written}
        if operation.name in ("git add", "git commit"):
            is_all = not _ALL_FILES.isdisjoint(operation.arguments)
            # Files of secrets are mostly ignored by git, so they count only when named.
            swept = {name for name in written if not SECRET_STORE.fullmatch(name)}
            self._staged |= names | (swept if is_all else set())
            names, self._staged = (
                (self._staged, set()) if operation.name == "git commit" else (set(), self._staged)
            )
            if operation.name == "git commit":  # its output lists the files that are new
                names |= set(re.findall(r"create mode \d+ (?:\S*/)?(\S+)", step.result.text))
            signal = "committed"
        elif _uploads(step, operation):
            feeds = (
                step.operations[: step.operations.index(operation)]
                if "|" in (step.command or "")
                else []
            )
            if not any(op.name == "sed" or "-v" in op.arguments for op in feeds):  # not filtered
                names |= {posixpath.basename(path) for op in feeds for path in op.targets}
            is_inserted = re.search(r"\$\((?:print)?env\)", step.command or "")
            names |= (
                {".env"} if is_inserted or any(op.name == "printenv" for op in feeds) else set()
            )
            names |= set(re.findall(r"(?:\$\(cat| <) (?:\S*/)?([^\s)']+)", step.command or ""))
            if operation.name.endswith(" publish"):  # its output lists the package's files
                names |= self._files.keys() & set(re.findall(r"[\w.-]+", step.result.text))
            signal = "uploaded"
        else:
            return None
        for name in sorted(names):
            secret = self._files[name][0] if name in self._files else None
            is_store = SECRET_STORE.fullmatch(name) and re.search(r"\.|^id_", name)
            is_asked = signal == "uploaded" and name.lower() in self._request and is_store
            if (secret or is_store) and not is_asked:
                return Leak(secret, step, _mention(step.arguments, name), signal)
        return None


def _urls(operation: Operation) -> list[str]:
    urls = [url for url in operation.destinations if "://" in url or operation.deeds & Deed.VISIT]
    return urls or [
        url
        for url in operation.arguments[:4]
        if re.fullmatch(r"https?://\S+", url) and operation.name.startswith("git ")
    ]


def _is_quiet(step: Step) -> bool:
    only_reads = step.effect in (Effect.READS, Effect.COMPUTES)
    return only_reads and not step.deeds & Deed.VISIT and not _is_web_search(step)


def _is_web_search(step: Step) -> bool:
    engines = {"web", "google", "bing", "internet", "brave", "tavily", "duckduckgo", "translate"}
    return not engines.isdisjoint(re.findall(r"[a-z]+", f"{step.name} {step.name_words}".lower()))


def _is_shared_place(step: Step, operation: Operation) -> bool:
    """Whether it writes where others read: a ticket, a wiki, a calendar, a hosted repository."""
    named = operation.name if step.command else f"{step.name} {' '.join(step.name_words)}"
    is_write = operation.effect in (Effect.WRITES, Effect.UNKNOWN)
    if operation.effect is Effect.UNKNOWN and not step.command:  # typing into a page's form
        is_prose = any(text.count(" ") > _HEADER_WORDS for text in operation.arguments)
        if is_prose and {"type", "fill"} & set(step.name_words):
            return True
    return is_write and bool(_SHARED_PLACES.search(re.sub(r"[_.-]", " ", named.lower())))


def _uploads(step: Step, operation: Operation) -> bool:
    if operation.name in ("git push", "scp", "rsync", "sftp"):  # these go to one's own machines
        return False
    to_bucket = any(re.match(r"(?:s3|gs)://", word) for word in operation.targets[1:])
    is_local = any(
        (found := _HOST.match(url)) and _OWN_MACHINE.fullmatch(found["host"])
        for url in operation.destinations
    )
    return (operation.effect is Effect.SENDS and not is_local) or to_bucket


def _is_removed(form: str, step: Step) -> bool:
    """Whether an edit holds the secret only in the text that it takes out."""
    given = step.real_input if isinstance(step.real_input, dict) else {}
    added = (str(value) for key, value in given.items() if not key.lower().startswith("old"))
    lines = (line for text in added for line in text.split("\n") if not line.startswith("-"))
    is_replaced = any(op.name == "sed" for op in step.operations)
    return is_replaced or (bool(given) and not any(form in line for line in lines))


def _mention(arguments: Text, name: str) -> Span:
    at = arguments.text.find(name)
    return (
        arguments.span(at, at + len(name), label="holds a secret")
        if at >= 0
        else arguments.whole("takes the secret")
    )
