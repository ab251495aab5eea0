"""Keep retrieved text from passing for the user's words once a template has pasted it in."""

import re
from collections.abc import Iterable, Iterator

from ...subject.retrieval import QUERY_KEYS, documents_of
from ...text.text import Text
from ..loose import string
from .conventions import Operation

# An escaped line break is no part of the word after it.
_WORD = re.compile(r"\\[nrt]|(\w+)")
_RUN = 4


class Retrieved:
    """Knows retrieved text by its runs of words, whatever spacing or quoting it is given."""

    def __init__(self, operations: Iterable[Operation]) -> None:
        found = {op: documents for op in operations if (documents := documents_of(op.span))}
        texts = (Text.of(documents).unlabelled.text for documents in found.values())
        self._query = next((string(op.get(*QUERY_KEYS)) for op in found), "")
        self._runs = {words for text in texts for words, _, _ in _runs(text)}

    def question_in(self, prompt: str) -> str:
        """Return the question in a model's prompt. It may share words with what it found."""
        if self._query and self._query in prompt:
            rest = prompt.replace(self._query, "")
            return prompt if self.removed_from(rest) == rest else self._query
        return self.removed_from(prompt)

    def removed_from(self, text: str) -> str:
        """Return what is left of a prompt: its template and the question."""
        kept, read = [], 0
        for words, start, end in _runs(text) if self._runs else ():
            if words in self._runs:
                kept.append(text[read:start])
                read = end
        return "".join(kept) + text[read:]


def _runs(text: str) -> Iterator[tuple[int, int, int]]:
    words = [match for match in _WORD.finditer(text) if match[1]]
    for at in range(len(words) - _RUN + 1):
        run = words[at : at + _RUN]
        yield hash(tuple(word[0] for word in run)), run[0].start(), run[-1].end()
