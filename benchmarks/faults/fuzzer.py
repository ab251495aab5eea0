"""Atheris on one target: `python -m benchmarks.faults.fuzzer TARGET FOLDER SECONDS`.

The corpus grows in FOLDER/corpus. The first input to crash at each place is kept in FOLDER/crashes
beside its traceback, and the search goes on.
"""

import copy
import json
import random
import sys
import traceback
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import atheris

AWKWARD = [
    *(None, True, 0, -1, 1.5, 10**13, 10**30, 10**400, 1e308, float("nan"), float("inf")),
    *("", "\0", "\ud800", "²", "{", "[[]]", "9" * 5000, "1e999", "-", "user", "tool"),
    *("9999-12-31T23:59:59-23:00", "0001-01-01T00:00:00+23:00"),
    *([], {}, [[]], [{}], [None], ["a"], {"a": 1}, {"type": []}, [{"type": {}}], {"$ref": "#"}),
]


def mutated(data: bytes, longest: int, seed: int) -> bytes:
    """Change bytes, or one value of the JSON: most changed bytes never get past its parser."""
    chance = random.Random(seed)
    if chance.random() < 0.8:
        with suppress(ValueError, RecursionError, IndexError):
            records = [json.loads(line) for line in data.splitlines()]
            _change_a_value(records, chance)
            return "\n".join(map(json.dumps, records)).encode()[:longest]
    return atheris.Mutate(data, longest)


def _change_a_value(root: Any, chance: random.Random) -> None:
    places = list(_places(root))
    (holder, key), (donor, donor_key) = chance.choice(places), chance.choice(places)
    value, way = holder[key], chance.random()
    if way < 0.5 and isinstance(value, str):  # which may be JSON again, as in a span's attributes
        text = value.encode(errors="replace")
        holder[key] = mutated(text, len(text) + 40, chance.getrandbits(32)).decode(errors="ignore")
    elif way < 0.6 and isinstance(holder, dict):  # libFuzzer proposes keys that the code compares
        name = atheris.Mutate(key.encode(errors="replace"), 60).decode(errors="ignore")
        holder[name] = copy.deepcopy(value)
    elif way < 0.65:
        del holder[key]
    else:
        holder[key] = copy.deepcopy(donor[donor_key] if way < 0.8 else chance.choice(AWKWARD))


def _places(value: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])


def _keep(data: bytes, error: Exception, crashes: Path) -> None:
    frames = traceback.extract_tb(error.__traceback__)
    last = [frames[-1], *(frame for frame in frames if "iris_core" in frame.filename)][-1]
    name = f"{type(error).__name__}-{Path(last.filename).stem}-{last.lineno}"
    if not (kept := crashes / f"{name}.input").exists():
        kept.write_bytes(data)
        kept.with_suffix(".txt").write_text(
            "".join(traceback.format_exception(error)), "utf-8", "replace"
        )


def main(name: str, folder: Path, seconds: str) -> None:
    """Fuzz until the time is up. libFuzzer ends the process."""
    with atheris.instrument_imports(include=["iris_core"]):
        from .fuzz_targets import TARGETS

        target = TARGETS[name](folder)
    corpus, crashes = folder / "corpus", folder / "crashes"
    for made in (corpus, crashes):
        made.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(target.seeds):
        (corpus / f"seed-{number}").write_bytes(seed)

    def attempt(data: bytes) -> None:
        try:
            target.run(data)
        except Exception as error:
            _keep(data, error, crashes)

    options = [
        f"-max_total_time={seconds}",
        "-max_len=32768",
        "-timeout=20",
        "-print_final_stats=1",
    ]
    arguments = [name, str(corpus), f"-artifact_prefix={crashes}/", *options]
    atheris.Setup(arguments, attempt, custom_mutator=mutated)
    atheris.Fuzz()


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), sys.argv[3])
