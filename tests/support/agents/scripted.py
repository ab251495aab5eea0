"""Replay a plan of the example agent, as a model that is given the conversation so far."""

import importlib
import json
import os

plan = importlib.import_module(os.environ["PLAN"]).plan


def next_move(said, results):
    """Return the next call as a name and arguments, or the answer."""
    steps = plan(said)
    try:
        move = next(steps)
        for result in results:
            move = steps.send(json.loads(result) if str(result).startswith('{"') else result)
    except StopIteration as finished:
        return finished.value
    return move
