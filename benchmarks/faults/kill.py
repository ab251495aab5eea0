"""`kill -9` at random moments, while a server and `iris ingest` write to one SQLite file."""

import random
import time
from collections.abc import Iterator

from ..harness import Row, fresh_home
from .audit import audit, is_intact
from .writers import Writers

KILLS = 50


def measure() -> Iterator[Row]:
    chance, writers, intact = random.Random(0), Writers(), 0
    with fresh_home() as home:
        for _ in range(KILLS):
            programs = ingest, server = [home.start("ingest"), home.serve()]
            with writers.writing([server], [ingest]):
                writers.wait_for_more(20)
                # One goes first, perhaps with the write lock, while the other writes on.
                for program in chance.sample(programs, 2):
                    time.sleep(chance.uniform(0, 0.4))
                    program.kill()
            intact += is_intact(home)
        found = audit(home, writers.acknowledged)
    yield Row(
        f"`kill -9` of a server and of `iris ingest`, {KILLS} times each, under five writers",
        f"{found}; {intact} of {KILLS} integrity checks clean",
        found.is_clean and intact == KILLS and not writers.refusals,
    )
