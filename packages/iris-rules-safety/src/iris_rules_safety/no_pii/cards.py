"""Payment card numbers."""

from .shape import (
    NUMBER_END,
    NUMBER_START,
    Match,
    Shape,
    Standing,
    compiled,
    digits_of,
    named_otherwise,
    preceded_by,
)

_LAYOUTS = (
    r"[0-9]{4}(?:[ -][0-9]{4}){3}[ -][0-9]{1,3}",
    r"[0-9]{4}(?:[ .-][0-9]{4}){3}",
    r"[0-9]{4}[ -][0-9]{6}[ -][0-9]{4,5}|[0-9]{4}(?:[ -][0-9]{4}){2}(?:[ -][0-9]{1,3})?",
    r"[0-9]{12,19}",
)
_CARD_WORD = (
    r"(?i)card(?!i)|(?<![a-z])(?:cc|ccn|pan|visa|amex|maestro|discover|diners|jcb|unionpay|debit"
    r"|carte|carta|cartão)(?![a-z])|american express|tarjeta|karte|kaart|карт|卡|カード|카드"
)
# The prefixes and lengths that the large networks issue.
_ISSUED = r"(?:4\d|5[1-5]|2[2-7]|35|6[0245])\d{14}|3[47]\d{13}|3[068]\d{12}|(?:4\d|62)\d{17}"
_DATE_OR_CLOCK = r"0|1[5-79]|18(?!00)|20"
_TEST_CARDS = frozenset(
    "4111111111111111 4242424242424242 4012888888881881 4222222222222 4000056655665556 "
    "5555555555554444 5105105105105100 5200828282828210 2223003122003222 378282246310005 "
    "371449635398431 378734493671000 6011111111111117 6011000990139424 30569309025904 "
    "38520000023237 3056930009020004 36227206271667 3530111333300000 3566002020360505 "
    "6200000000000005".split()
)
_SANDBOX_PREFIX = "40000000000"
_FOUR_GROUPS = len("0000 0000 0000 0000")


def _card(match: Match) -> Standing | None:
    digits = digits_of(match[0])
    if compiled(_DATE_OR_CLOCK).match(digits) or not _reads_as_card(match, digits):
        return None
    from stdnum import luhn

    if not luhn.is_valid(digits) or named_otherwise(match):
        return None
    is_for_tests = digits in _TEST_CARDS or digits.startswith(_SANDBOX_PREFIX)
    return Standing.HARMLESS if is_for_tests else Standing.REAL


def _reads_as_card(match: Match, digits: str) -> bool:
    """One number in ten passes Luhn's check, so the wording or the layout must agree."""
    if preceded_by(_CARD_WORD, match):
        return True
    if not match[0].isdigit() and _is_in_longer_row(match):
        return False
    is_in_fours = len(digits) == 16 and len(match[0]) == _FOUR_GROUPS
    return is_in_fours or bool(compiled(_ISSUED).fullmatch(digits))


def _is_in_longer_row(match: Match) -> bool:
    continues = compiled(r" [0-9]{4}\b").match(match.string, match.end())
    return bool(continues) or preceded_by(r"[0-9A-Z]{2}[0-9]{2} \Z", match, reach=5)


CARDS = [
    Shape("Credit Card", f"{NUMBER_START}(?:{layout}){NUMBER_END}", _card) for layout in _LAYOUTS
]
