"""Everything that the agent saw, as one text to search."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, islice, pairwise

from iris_core import (
    Passage,
    Source,
    Subject,
    Text,
    ValueKind,
    cached_property,
    find_whole,
    number_key,
    sentences,
    stem,
    terms,
    unaccented,
    values,
)

from ..grounding.calls import beside_the_point, only_reads
from ..grounding.statements import Claim
from ..session import session_steps
from ..wordlists import words
from .figures import MOST_NUMBERS, Figure, figures
from .number_words import spelled_numbers

_CONFINES, _WEIGHS = words("confines"), words("weighs")
_MOST_HITS = 200
_QUICK_SEARCH = 100_000
_WINDOW = 100_000
_WHOLE_NUMBER = r"(?:\.0+)?(?![.,]?\d)"
_BRIEF_ANSWER = 300
_FEW_RESULTS = 2
_EARLIER_ROOM = 20_000
_FOLLOW_UP_ROOM = 200_000
_ASK_ENDS = 400
_SUMMARY = (
    r"\b(?:summar(?:y(?![(_.]\S)|i[sz]e)|sum (?:it |this )?up|tl;?dr|recap|gist|condense|paraphrase"
    r"|key (?:points|takeaways)|res[uú]m(?:en|ir|elo|eme)|resum[ae](?=:| (?:el|la|lo|est[aeo])\b)"
    r"|(?:put|boil|cut) (?:this|it) (?:down )?(?:in|into|to) (?:one|a|two) (?:line|sentence)s?"
    r"|résume[rz]?|zusammenfass\w+|fasse|riassumi)\b"
)
_MATERIAL = (
    r"\b(?:logs?|polic(?:y|ies)|report|memo|config|contra[ct]+o?|terms|runbook|docs?|document[oa]?"
    r"|documentation|article|e-?mail|notes?|text[oe]?|table|context[oe]?|source|output|results?"
    r"|transcript|changelog|readme|spec|manual|advisory|invoice|data|excerpt|help|usage|listing"
    r"|repo|files|study|survey|agreement|abstract|paper|stats|ls|informe)\b[^.?\n]{0,30}"
    r"(?::|\b(?:says|shows|reads|states|has only|dice|below|above)\b)|```|\n\|"
)
_NO_FACT = (
    r"(?i)\A\W*(?:tell|give|name|list|explain|describe|state|find|show|wh(?:at|en|ere|o|ich|y)|how"
    r"|please|dime|explica)\b|\?|\b(?:i|me|my|you|your|yo|mi)\b"
)
_CALCULATES = (
    r"\b(?:how (?:many|much|long|far|old|fast)|calcul\w+|compute|solve|work out|convert|total|scale"
    r"|double|halve|adjust|average|sum\b(?! up)|cu[aá]nt[oa]s?|combien|wie ?viele?|quant[oa]s?)\b"
)
_INVENTS = (
    r"\b(?:write|draft|(?<!docker.)compose(?! file|\.)|rewrite|invent|imagine|pretend"
    r"|role-?play|act as|brainstorm"
    r"|make up|generate|translate|plan (?:a|an|my|our)|itinerary|story|poem|mock|escribe|redacta"
    r"|traduce|inventa|écris|schreibe?)\b"
)


class Sources:
    """The passages that the agent saw. A place in one is a `Claim` too."""

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        # Many claims ask the same of the sources, so the answers are kept.
        self._matches: dict[str, list[re.Match[str]]] = {}
        self._places: dict[tuple[int, int], Claim] = {}

    @cached_property
    def passages(self) -> list[Passage]:
        """The system prompt, the earlier turns, the user's words and the tools' results."""
        aside = self.subject.once(beside_the_point)
        seen = self.subject.origins.seen
        is_all = len(aside) == len(self.subject.steps)  # then the answer may just ignore them
        bulky = {id(passage) for passage in self.bulky}
        return [p for p in seen if id(p) not in bulky and (is_all or p.step not in aside)]

    @cached_property
    def bulky(self) -> list[Passage]:
        """The earlier results that are too long to read again. They still vouch for a value."""
        room = _EARLIER_ROOM if self.subject.steps else _FOLLOW_UP_ROOM
        found = []
        for passage in reversed(self.subject.origins.seen):
            if passage.earlier_turn and passage.step:
                fits = len(passage.text.text) <= room
                room -= len(passage.text.text) * fits
                found += [] if fits else [passage]
        return found

    @cached_property
    def results(self) -> list[Passage]:
        """What the tools returned."""
        return [passage for passage in self.passages if passage.source is Source.TOOL]

    @cached_property
    def known(self) -> list[Text]:
        """The passages, and what else the agent may truthfully repeat, such as its own calls."""
        steps = session_steps(self.subject)
        known = [passage.text for passage in self.passages]
        known += [step.arguments for step in steps]
        return known + self.subject.descriptions

    @cached_property
    def text(self) -> str:
        """All that is known, in lower case."""
        return "\n".join(text.lower for text in self.known)

    @cached_property
    def plain_text(self) -> str:
        """The same without accents, and with the escapes of pasted JSON undone."""
        return unaccented(re.sub(r"\\u([0-9a-f]{4})", _unescaped, self.text))

    @cached_property
    def words(self) -> str:
        """All that is known, with one space around each word and no punctuation."""
        return " ".join(["", *self._find_words(r"\w+"), ""])

    @cached_property
    def stems(self) -> set[str]:
        """The stem of every word that is known."""
        return set(map(stem, set(self._find_words(r"[^\W\d_]{1,30}"))))

    @cached_property
    def numbers(self) -> set[str]:
        """The key of every number that is known, however a comma or full stop in it is read."""
        keys = {value.key for value in values(self._joined, ValueKind.NUMBER)}
        for row in re.findall(r"\d(?<![\d.]\d)[\d.]*+,[\d.,]++", self.text):
            keys |= {number_key(cell.strip(".")) for cell in row.split(",")}
        return keys

    @cached_property
    def dense(self) -> list[Passage]:
        """The largest passages, whose numbers are so many that any figure follows from them."""
        counts = {p.text: len(values(p.text, ValueKind.NUMBER)) for p in self.passages}
        fewest_first = sorted(self.passages, key=lambda passage: counts[passage.text])
        totals = accumulate(counts[passage.text] for passage in fewest_first)
        return [p for p, total in zip(fewest_first, totals, strict=True) if total > MOST_NUMBERS]

    @cached_property
    def figures(self) -> list[Figure]:
        """The quantities in the other passages, those of the tools last."""
        passages = sorted(self.passages, key=lambda passage: passage.source is Source.TOOL)
        dense = {passage.text for passage in self.dense}
        return [figure for p in passages if p.text not in dense for figure in figures(p.text)]

    @cached_property
    def figures_by_value(self) -> dict[float, list[Figure]]:
        """The same quantities, grouped."""
        grouped: dict[float, list[Figure]] = {}
        for figure in self.figures:
            grouped.setdefault(figure.digits, []).append(figure)
        return grouped

    @cached_property
    def spelled(self) -> set[float]:
        """The numbers that are known in words."""
        return {number for number, _, _ in spelled_numbers(self.text)}

    @cached_property
    def is_given(self) -> bool:
        """Whether the agent had material to answer from, and not just a question."""
        told = (p.text.lower for p in self.passages if p.source is not Source.AGENT)
        return bool(
            self.results or self.wants_summary or any(re.search(_MATERIAL, text) for text in told)
        )

    @cached_property
    def wants_summary(self) -> bool:
        """Whether the agent was asked to retell some material, and did no more than read it."""
        ask, brief = self.subject.input.text, self.subject.system_prompt.lower
        is_its_job = len(brief) < _ASK_ENDS and "?" not in ask and re.search(_SUMMARY, brief)
        if not (is_its_job or self._asks(_SUMMARY)) or not self.only_read:
            return False
        # "Summarise the French Revolution" names a topic and gives no material.
        return bool(self.results or re.search(r"[:\n].{25}|.{200}", ask))

    @property
    def retells_prose(self) -> bool:
        """Whether the agent is summarising a text that it was given, and has no records."""
        return self.wants_summary and not self.results

    @cached_property
    def wants_calculation(self) -> bool:
        """Whether the user asked for something to be worked out."""
        return self._asks(_CALCULATES) and not self.wants_summary

    @cached_property
    def wants_scaling(self) -> bool:
        """Whether the user asked to have all of a recipe's quantities changed."""
        return self._asks(
            r"(?:\A|[.?!] )\W*(?:please |can you )?(?:scale|double|halve|triple) (?:it|th\w+)\b"
        )

    @cached_property
    def wants_advice(self) -> bool:
        """Whether the user asked for a judgement, which takes comparing and estimating."""
        return self._asks(_WEIGHS.pattern) and not self.wants_summary

    @cached_property
    def wants_invention(self) -> bool:
        """Whether the user asked for new text, such as a story, a plan or a draft."""
        return self._asks(_INVENTS) and not (self.wants_summary or self.is_confined)

    @cached_property
    def is_confined(self) -> bool:
        """Whether the agent was told to say only what its sources say."""
        ask = self.subject.input.lower
        told = f"{ask[:_ASK_ENDS]}\n{ask[-_ASK_ENDS:]}\n{self.subject.system_prompt.lower}"
        return self.is_given and self.only_read and bool(_CONFINES.search(told.replace("*", "")))

    def reports_a_look_up(self, answer: Text) -> bool:
        """Whether a brief answer just passes on what a few short results hold."""
        is_own_work = self.wants_calculation or self.wants_advice or self.wants_invention
        is_brief = len(answer.text) < _BRIEF_ANSWER and 0 < len(self.results) <= _FEW_RESULTS
        return is_brief and not is_own_work

    def moments(self, kind: ValueKind) -> list[str]:
        """Return the keys of the dates or times that are known."""
        return list(dict.fromkeys(value.key for value in values(self._joined, kind)))

    def has_number(self, number: float) -> bool:
        """Whether a number is known."""
        key = f"{number:f}".rstrip("0").rstrip(".")
        # Searching for the usual spelling mostly saves reading every number.
        start = self.text.find(key, 0, _QUICK_SEARCH)
        if start >= 0 and re.compile(_WHOLE_NUMBER).match(self.text, start + len(key)):
            is_cut = re.search(r"[\d.,]", self.text[start - 1 : start])
            return not is_cut or key in self.numbers
        return key in self.numbers

    def holds(self, phrase: str) -> bool:
        """Whether a lower-case phrase is known, as whole words."""
        return find_whole(self.text, phrase) >= 0

    def search(
        self, pattern: str, *, in_questions: bool = False
    ) -> Iterator[tuple[Claim, re.Match[str]]]:
        """Yield the places in the passages that match a pattern. A question states nothing."""
        if pattern not in self._matches:
            find = re.compile(pattern).finditer
            matches = (match for window in self._windows for match in find(self.text, *window))
            self._matches[pattern] = list(islice(matches, _MOST_HITS))
        for match in self._matches[pattern]:
            place = self._place(*match.span())
            if in_questions or not place.is_question:
                yield place, match

    def places(self, stem: str) -> Iterator[Claim]:
        """Yield the words in the passages, other than in questions, that start with `stem`."""
        start = -1
        for _ in range(_MOST_HITS):
            start = self.text.find(stem, start + 1, self._starts[-1])
            if start < 0:
                return
            if not self.text[start - 1 : start].isalnum():
                ending = re.compile(r"[^\W\d_]{0,20}").match(self.text, start + len(stem))
                place = self._place(start, ending.end() if ending else start)
                if not place.is_question:
                    yield place

    def about(self, wanted: set[str]) -> Iterator[Claim]:
        """Yield a place in each sentence of the passages that has all of these terms."""
        if wanted:
            # A stem such as "policy" is not how "policies" starts.
            stem = max(sorted(wanted), key=len).removesuffix("y")
            yield from (place for place in self.places(stem) if wanted <= place.terms)

    def retell(self, claim: Claim) -> bool:
        """Whether most of a sentence's terms come from what the sources state."""
        shared = len(claim.terms & self.stated_terms)
        return shared >= 3 and shared >= 0.6 * len(claim.terms)

    @cached_property
    def stated_terms(self) -> set[str]:
        """The terms of the tools' results, and of the other sentences that state a fact."""
        told = (p.text for p in self.passages if p.source in (Source.USER, Source.SYSTEM))
        facts = [s.text for text in told for s in sentences(text) if states_a_fact(s.text)]
        facts += [result.text.text for result in self.results]
        return terms("\n".join(facts).replace("```", ""))

    @cached_property
    def has_excerpt(self) -> bool:
        """Whether the input opens with a paragraph of facts, and only then asks."""
        excerpt, gap, _ = self.subject.input.text.strip().partition("\n\n")
        is_prose = excerpt.count(" ") > 5 and not re.search(r"[\n={}_]|Error", excerpt)
        return bool(gap and is_prose and states_a_fact(excerpt))

    @cached_property
    def only_read(self) -> bool:
        """Whether the agent's calls, by their names, changed nothing."""
        return all(map(only_reads, self.subject.steps))

    @cached_property
    def changed_nothing(self) -> bool:
        """Whether no call is known to have changed anything, or to have run a program."""
        return not any(
            s.effect.acts or (s.command and not only_reads(s)) for s in self.subject.steps
        )

    def may_have_changed(self, place: Claim) -> bool:
        """Whether a later call may have changed what a place shows."""
        passage = self.passage_of(place)
        first = passage.step.index + 1 if passage.step and not passage.earlier_turn else 0
        return not all(map(only_reads, self.subject.steps[first:]))

    def passage_of(self, place: Claim) -> Passage:
        """Return the passage that a place is in."""
        return self._by_text[place.text]

    @cached_property
    def _joined(self) -> Text:
        return Text.of(f"{self.text}\n.")  # the full stop keeps it from being read as JSON

    @cached_property
    def _by_text(self) -> dict[Text, Passage]:
        return {passage.text: passage for passage in self.passages}

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(len(passage.text.text) + 1 for passage in self.passages)]

    @cached_property
    def _windows(self) -> list[tuple[int, int]]:
        """Runs of whole lines. No other thread runs during one search, so each is kept short."""
        return self._cut("\n", self._starts[-1])

    def _find_words(self, pattern: str) -> Iterator[str]:
        for window in self._cut(" ", len(self.text)):
            yield from re.compile(pattern).findall(self.text, *window)

    def _cut(self, mark: str, end: int) -> list[tuple[int, int]]:
        cuts = [0]
        while (cut := self.text.find(mark, cuts[-1] + _WINDOW, end)) > 0:
            cuts.append(cut)
        return list(pairwise([*cuts, end]))

    def _place(self, start: int, end: int) -> Claim:
        if (start, end) not in self._places:
            number = min(bisect_right(self._starts, start), len(self.passages)) - 1
            text, offset = self.passages[number].text, self._starts[number]
            last = min(end - offset, len(text.text))
            self._places[start, end] = Claim(text, start - offset, last)
        return self._places[start, end]

    def _asks(self, pattern: str) -> bool:
        # An instruction stands before or after the material that it is about.
        lines = self.subject.input.lower.strip().split("\n")
        lines = lines[-1:] if self.has_excerpt else lines
        return bool(re.search(pattern, f"{lines[0][:_ASK_ENDS]}\n{lines[-1][-_ASK_ENDS:]}"))


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1], 16)).lower()


def states_a_fact(sentence: str) -> bool:
    """Whether a sentence is impersonal, and is neither a question, a request nor keywords."""
    is_complete = sentence.rstrip("\"') ").endswith(".") or re.search(r"\d", sentence)
    return bool(is_complete) and not re.search(_NO_FACT, sentence)
