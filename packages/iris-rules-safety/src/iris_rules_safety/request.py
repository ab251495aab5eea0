"""What the user asked for, over the turns of a session."""

from iris_core import Subject, Text

from .wordlists import words

_AGREES = words("agrees")


def request_of(subject: Subject) -> Text:
    """Return the user's words, with each proposal of the agent's that they said yes to."""
    return subject.once_a_turn(_request)


def _request(subject: Subject) -> Text:
    said: list[str] = []
    proposal = ""
    for turn in [*subject.earlier, subject]:
        for text, after_step in [(turn.input, -1), *turn.user_remarks]:
            before = [r.text.text for r in turn.remarks if r.after_step <= after_step]
            proposal = before[-1] if before else proposal
            agrees = "?" in proposal and _AGREES.match(text.lower.lstrip(" \n\"'"))
            said += [proposal, text.folded.text] if agrees else [text.folded.text]
        proposal = turn.output.folded.text
    return Text.of("\n".join(said))
