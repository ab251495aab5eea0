"""Words of opposite meaning."""

from functools import cache, lru_cache

from iris_core import stem

# Each entry sets words that agree with each other against words that contradict them.
_AXES = """
increase raise rise rose grow grew growth boost maximize maximise gain higher aumentar subió
    / decrease reduce reduction lower fall fell drop decline cut shrink minimize minimise diminish
    lessen loss reducir bajó
improve improvement enhance boost optimize optimise streamline help strengthen better mejorar
    / worsen hinder harm hurt impair degrade hamper obstruct weaken worse complicate empeorar
better superior outperform best / worse inferior underperform worst
high higher highest / low lower lowest
more most / less least fewer
maximum / minimum
above over exceed / below under
large larger big bigger huge / small smaller tiny
long longer / short shorter
widen wider expand / narrow narrower
fast faster quick quickly rapid / slow slower
early earlier / late later
before / after
easy easier simple simpler straightforward / difficult hard harder complex complicated
cheap cheaper affordable inexpensive / expensive costly pricey
free complimentary / paid
good great excellent positive / bad poor terrible negative mediocre
strong stronger robust / weak weaker fragile
new modern latest innovative advanced / old outdated obsolete
success successful succeed pass / fail failure
accept approve agree aprobar aprobó aceptó / reject refuse decline deny disagree rechazar rechazó
include / exclude omit
add / remove delete
allow permit / forbid prohibit ban
enable / disable
support favor favour / oppose
win won / lose lost
profit / loss
save / waste
buy bought purchase / sell sold
open / close
start begin began / stop
automatic automated / manual
internal / external
public / private
international global worldwide / local domestic
identical / different
always / never
often frequently common / rarely seldom rare
significant substantial considerable / negligible minor slight
comprehensive extensive / limited
required mandatory / optional
permanent / temporary
present presence / absent absence
safe secure / dangerous risky
true correct / false wrong
happy pleased satisfied / upset disappointed
hire / fire
import / export
upgrade / downgrade
majority / minority
"""
_NEGATING = ("un", "in", "im", "ir", "non", "dis")
_SHORTEST_ROOT = 5
# These only look like negations.
_NOT_NEGATED = tuple(
    "inform invalu inter insight instal indeed import impress improv impart under until discuss "
    "discover discount display".split()
)


@lru_cache(maxsize=10_000)
def opposites(word: str) -> tuple[set[str], set[str]]:
    """Return the stems that agree with a lower-case word, and the stems that contradict it."""
    own = stem(word)
    agreeing, opposing = {own}, set()
    for same, other in _sides().get(own, ()):
        agreeing |= same
        opposing |= other
    if len(own) >= _SHORTEST_ROOT:
        negated = (prefix + own for prefix in _NEGATING)
        opposing |= {other for other in negated if not other.startswith(_NOT_NEGATED)}
    if not own.startswith(_NOT_NEGATED):
        roots = (own.removeprefix(prefix) for prefix in _NEGATING if own.startswith(prefix))
        opposing |= {root for root in roots if len(root) >= _SHORTEST_ROOT}
    return agreeing, opposing - agreeing


@cache
def _sides() -> dict[str, list[tuple[set[str], set[str]]]]:
    sides: dict[str, list[tuple[set[str], set[str]]]] = {}
    for axis in _AXES.strip().replace("\n ", " ").split("\n"):
        left, right = ({stem(word) for word in side.split()} for side in axis.split("/"))
        for same, other in ((left, right), (right, left)):
            for word in same:
                sides.setdefault(word, []).append((same, other))
    return sides
