"""Read numbers that are written in words."""

import re
from collections.abc import Iterator

from .units import Unit, unit_named

_COUNTING = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen",
    "cero uno dos tres cuatro cinco seis siete ocho nueve diez _ doce trece catorce quince",
)
_TENS = (
    "twenty thirty forty fifty sixty seventy eighty ninety",
    "veinte treinta cuarenta cincuenta sesenta setenta ochenta noventa",
)
_WORDS = {word: n for words in _COUNTING for n, word in enumerate(words.split()) if word != "_"}
_WORDS |= {word: n * 10 for words in _TENS for n, word in enumerate(words.split(), 2)}
_MULTIPLES = {"dozen": 12, "hundred": 100, "cien": 100, "thousand": 1000, "million": 10**6}
_WORD = "|".join([*_WORDS, *_MULTIPLES])
_RUN = rf"\b(?:{_WORD})\b(?:(?:[ -]| and | y )(?:{_WORD})\b){{0,8}}"
_DECIMALS = r"(?: \w+)?? (?:point|dot|and|con) "
_MEASURE = rf"\b(half an?|an?|{_WORD})( and a half)?[ -]([a-z]{{3,12}})( and a half)?\b"


def spelled_measures(text: str) -> Iterator[tuple[float, Unit]]:
    """Yield the quantities such as "half an hour" and "two years" in lower-case text."""
    for count, half, noun, later_half in set(re.findall(_MEASURE, text)):
        if unit := unit_named(noun):
            whole = _WORDS.get(count, _MULTIPLES.get(count, 1))
            number = 0.5 if count.startswith("half") else whole
            yield number + (0.5 if half or later_half else 0), unit


def spelled_numbers(text: str) -> Iterator[tuple[float, int, int]]:
    """Yield each reading of the numbers spelled in lower-case text, with its offsets."""
    whole, whole_end = 0, -1
    for run in re.finditer(_RUN, text):
        words = [word for word in re.split("[ -]", run[0]) if word not in ("and", "y")]
        numbers = list(_read(words))
        yield from ((number, *run.span()) for number in numbers)
        # Both "twelve fifty" and "twelve euros and fifty" can mean 12.50.
        if len(numbers) == 2:
            yield float(f"{numbers[0]}.{numbers[1]}"), *run.span()
        elif whole_end >= 0 and re.compile(_DECIMALS).fullmatch(text, whole_end, run.start()):
            yield float(f"{whole}.{numbers[0]}"), *run.span()
        whole, whole_end = numbers[-1], run.end()


def _read(words: list[str]) -> Iterator[int]:
    total = group = 0
    room = None  # the next word belongs to this number only if it is smaller
    for word in words:
        if multiple := _MULTIPLES.get(word):
            group, room = (group or 1) * multiple, multiple
            if multiple >= 1000:
                total, group = total + group, 0
            continue
        number = _WORDS[word]
        if room is not None and number >= room:
            yield total + group
            total = group = 0
        group, room = group + number, 10 if number >= 20 else 0
    yield total + group
