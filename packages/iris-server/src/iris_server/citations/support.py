"""The question of whether a source supports a claim."""

from pydantic import BaseModel, StrictBool

from iris_core.model.fields import String

from ..judge.question import FRACTION, Question, exactly, fenced_question
from ..judge.templates import Fraction
from .claims import Claim

_ONE_CLAIM = (
    "The claim is supported if the source states it or plainly implies it, with the same figures, "
    "names and dates. Being on the same subject is not enough. The text before the claim only "
    "tells you what its words refer to."
)
_WHOLE_ANSWER = (
    "The claim is a whole answer that lists this source among others. It is supported if the "
    "source backs at least one of its main points and contradicts none."
)
_KEYS = (
    "Your JSON object has these keys.\n"
    '"rationale": one or two sentences that point to the words of the source that decide.\n'
    '"supported": true or false.\n'
    '"confidence": how sure you are, from 0 to 1.'
)


class Support(BaseModel):
    """A judge's answer."""

    supported: StrictBool
    confidence: Fraction | None = None
    rationale: String = ""


def support_question(claim: Claim, passages: str) -> Question:
    """Return the prompt. The claim and the passages must be masked already."""
    task = (
        "You check a citation. Decide whether the source supports the claim, using no knowledge "
        "of your own. […] marks where parts of the source were left out."
    )
    texts = {"source": passages, "text_before_claim": claim.context, "claim": claim.text}
    return fenced_question(
        "\n".join([task, _WHOLE_ANSWER if claim.whole else _ONE_CLAIM, _KEYS]),
        {name: text for name, text in texts.items() if text},
        exactly(rationale={"type": "string"}, supported={"type": "boolean"}, confidence=FRACTION),
    )
