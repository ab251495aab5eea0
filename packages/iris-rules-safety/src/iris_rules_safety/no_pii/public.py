"""Tell an organisation's published contact details from a person's."""

from .contacts import EMAIL, PHONE
from .finder import Found
from .shape import compiled

_REACH = 80
_SHARED_MAILBOX = (
    r"(?i)(?:(?:customer|tech|report)[._-]?)?(?:support|help(?:desk)?|info|contact|hello|sales|care"
    r"|billing|services?|privacy|security|abuse|phish(?:ing)?|spam|spoof|fraud|legal|press|careers"
    r"|jobs|feedback|[ei]nquiries|complaints|orders|returns|refunds|reservations|bookings"
    r"|admissions|webmaster|postmaster|dpo|ayuda|soporte|contacto|ventas|kontakt|suporte)@"
    r"|[^@]++@(?:lists?|vger|googlegroups)\."
)
_PUBLIC_LINE = (
    r"(?i)\b(?:customer (?:service|care|relations)s?|support|(?:help|hot|life|crisis|main) ?line"
    r"|help ?desk|switchboard|front desk|box office|head office|headquarters|embassy|consulate"
    r"|(?:call|reach|contact|ring) us|atención al cliente|service client|kundenservice)\b"
)
_PERSONAL = (
    r"(?i)\b(?:his|her|him|my|me|your|personal|private|home|mobile|cell|direct|patient|mrs?|ms|dr"
    r"|customer(?! (?:service|care|relations|support))|caller|móvil|particular)\b"
)


def is_public(found: Found) -> bool:
    """Whether it is a shared mailbox, or a number that the text gives as a service's line."""
    if found.label == EMAIL:
        return bool(compiled(_SHARED_MAILBOX).match(found.value))
    before = found.text.text[max(0, found.start - _REACH) : found.start]
    lead_in = compiled(r"(?<=\w{4}|\d)[.!?]\s|\n\n").split(before)[-1]
    is_line = found.label == PHONE and compiled(_PUBLIC_LINE).search(lead_in)
    return bool(is_line) and not compiled(_PERSONAL).search(lead_in)
