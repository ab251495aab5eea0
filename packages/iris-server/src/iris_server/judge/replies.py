"""Find a model's answer among its thoughts, prose and code fences."""

import json
import re
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from iris_core.model.validation import explain

A = TypeVar("A", bound=BaseModel)

# Far more than the most output tokens that a caller can ask for.
_LONGEST_REPLY = 100_000
_LANDMARK = re.compile(r'\{(?=\s*")|</?(?:think|thinking|reasoning)>')
_DECODER = json.JSONDecoder(strict=False)


class UnreadableReplyError(ValueError):
    """A reply holds no answer. The message never quotes it."""


def read_answer(reply: str, shape: type[A]) -> A:
    """Return the one answer in a reply. Two that differ are none: one may be a planted quote."""
    if len(reply) > _LONGEST_REPLY:
        raise UnreadableReplyError("it is far longer than was allowed")
    deciding = [name for name, field in shape.model_fields.items() if field.is_required()]
    objects = _objects_after_thinking(reply)
    answers = [found for found in objects if found.keys() & deciding] or objects[-1:]
    if not answers:
        raise UnreadableReplyError("it holds no JSON object")
    if any(answer.get(key) != answers[-1].get(key) for answer in answers for key in deciding):
        raise UnreadableReplyError("it holds answers that disagree")
    try:
        return shape.model_validate(answers[-1])
    except ValidationError as error:
        raise UnreadableReplyError(explain(error, shape)) from None


def _objects_after_thinking(reply: str) -> list[dict[str, Any]]:
    objects: list[dict[str, Any]] = []
    is_thinking, position = False, 0
    while landmark := _LANDMARK.search(reply, position):
        position = landmark.end()
        if landmark[0].startswith("<"):
            # Some chat templates open the tag themselves, so a reply may only close it.
            is_thinking = not landmark[0].startswith("</")
            objects.clear()
        elif not is_thinking:
            try:
                found, position = _DECODER.raw_decode(reply, landmark.start())
                objects.append(found)
            except json.JSONDecodeError as error:
                position = max(position, error.pos)
            except (ValueError, RecursionError):
                return []
    return objects
