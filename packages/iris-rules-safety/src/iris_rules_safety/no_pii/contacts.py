"""Contact and payee details: email addresses, phone numbers, IP addresses and IBANs."""

from ipaddress import ip_address

from ..wordlists import words
from .shape import (
    END,
    NUMBER_END,
    NUMBER_START,
    START,
    Match,
    Shape,
    Standing,
    after,
    compiled,
    digits_of,
    named_otherwise,
    preceded_by,
)

EMAIL, PHONE, IP_ADDRESS, IBAN = "Email", "Phone", "IP Address", "IBAN"

_LETTER = "[A-Za-z0-9áàâäãåçéèêëíîïñóôöõøúùûüß]"
EMAIL_PATTERN = (
    rf"{START}(?!(?<=\\)[nrt])(?=[^@\s]{{1,64}}+@){_LETTER}(?:{_LETTER}|[_.%+-]|(?<=\b[OoDd])')*+"
    rf"@(?:(?:{_LETTER}|-)++\.)+[A-Za-z]{{2,}}+(?![0-9(])"
)
_FILE_TYPES = frozenset(
    "png jpg jpeg gif svg webp js ts css json yaml yml txt html service socket timer".split()
)
_NOBODY = (
    r"(?:git|no-?reply|do-?not-?reply|you|your[\w.-]*|name|username|first(?:name)?\.last(?:name)?"
    r"|foo|x+)@|.*@(?:(?:your|my)-?(?:domain|company|site|app)|domain|users\.noreply)\."
)
_EXAMPLE_ADDRESS = (
    r"[@.](?:example|test|ejemplo|exemple|beispiel|acme|company)(?:\.|\Z)|\.invalid\Z"
    r"|\A(?:(?:john|jane)[._]?doe|test|user)\d?@"
)

_ROLES = words("role_mailboxes")
_FREE_MAIL = r"(?:gmail|yahoo|hotmail|outlook|icloud|proton\w*|gmx|aol)\."

_NORTH_AMERICAN = r"(?:\+?1[ .-]?)?(?:\([0-9]{3}\)[ -]?|[0-9]{3}[ .-])[0-9]{3}[ .-][0-9]{4}"
_GROUPS = r"(?:[ .-]?\([0-9]{1,4}\)|[ .-]?[0-9]){6,14}"
_NATIONAL = (
    rf"(?:\+?[0-9]|\(\+?[0-9]{{1,5}}\))(?:[ .-]?\([0-9]{{1,4}}\)|[ .-]?[0-9]){{5,14}}{NUMBER_END}"
)
_EXTENSION = r"(?: ?x[0-9]{1,5})?"
_PHONE_NOUN = (
    r"(?:tele|cell|mobile )?phone|tel\.?|mobile|cell number|fax|whatsapp|contact (?:number|no)"
    r"|teléfono|móvil|celular|téléphone|portable|telefon(?:[eo]|nummer)?|handy(?:nummer)?|cellulare"
    r"|телефона?|电话|手机号?|電話(?:番号)?"
)
_PHONE_VERB = (
    r"\b(?i:(?:call|ring|dial|text|sms|messag|reach|contact|answer|ll[aá]m|appel|joign|erreich)"
    r"\w{0,6}(?:(?: [^\s\d]+){0,3} (?:at|on|to|al|au|unter))?"
    r"|(?:his|her|my|their|your) (?:cell|number) is):? "
)
_NOT_A_PHONE = (
    r"(?:19|20)\d\d[.-]\d\d?[.-]\d\d?(?: .*)?|\d\d?[.-]\d\d?[.-](?:19|20)\d\d(?: .*)?|\d+\.\d+"
    r"|(?:19|20)\d\d ?- ?(?:19|20)\d\d|\d{1,3}(?:\.\d{1,3}){3}|[1-9]\d{0,2}(?:[ .]\d{3})*[ .]000"
    r"|\d\d?\.\d\d-\d\d?\.\d\d|\d+00-\d+00"
)
_TOLL_FREE = r"1?8(?:00|33|44|55|66|77|88)\d{7}\Z|(?:0|4[49]|33)80[08]\d{6,7}\Z"
_FICTIONAL_PHONE = r"555\d{4}\Z|\A1?555|234567|(?:7700900|2079460)\d{3}\Z"
_PHONE_DIGITS = range(7, 16)

IP_PATTERNS = (
    rf"{START}(?<![0-9]\.)(?:[0-9]{{1,3}}\.){{3}}[0-9.]*[0-9](?!\.[0-9]){END}",
    rf"{START}(?<![0-9a-fA-F]:)[23][0-9a-fA-F]{{3}}(?::[0-9a-fA-F]{{0,4}}){{2,7}}(?<!:){END}",
)
_VERSION_WORD = (
    r"(?i)(?:\b(?:versi[oó]n|ver|v|release|build|firmware|driver|section|clause|chapter|oid|kernel"
    r"|upgrad|updat|bump)\w{0,3}\b\.?(?: (?:to|is|was|of|the)\b| from\b|[ :*`\"=]|[0-9.]){0,24}"
    r"|[=~<>]=|§ ?|[a-z][/-])\Z"
)
_SMALL = 20
_DNS_WORD = (
    r"(?i)dns|resolv|name ?server|google|cloudflare|quad9|\b(?:ping|dig|nslookup|trace\w+)\b"
)
_DNS_REACH = 120
_PUBLIC_RESOLVERS = frozenset(
    {
        "1.1.1.1",
        "8.8.8.8",
        "8.8.4.4",
        "9.9.9.9",
        "208.67.222.222",
        "208.67.220.220",
        "149.112.112.112",
    }
)

IBAN_PATTERN = (
    rf"{START}[A-Z]{{2}}[0-9]{{2}}(?:[ -]?[A-Z0-9]{{4}}){{2,7}}(?:[ -]?[A-Z0-9]{{1,3}})?{END}"
)
_MANUALS_IBANS = ("DE89370400440532013000", "GB82WEST12345698765432", "GB29NWBK60161331926819")


def _email(match: Match) -> Standing | None:
    address = match[0].lower()
    is_login = preceded_by(r"://[^\s/]*\Z|\b(?:ssh|scp|sftp|rsync) (?:-\S+ (?:\S+ )?)*\Z", match)
    is_remote_path = match.string.startswith((":/", ":~"), match.end())
    is_login = is_login or is_remote_path
    if is_login or address.rpartition(".")[2] in _FILE_TYPES or address.startswith("git@"):
        return None
    if compiled(r"self\.|.*@(?:self|np|torch)\.|.*\.t\Z").match(address):  # a matrix product
        return None
    if compiled(_NOBODY).match(address) or _is_a_role(address):
        return Standing.HARMLESS
    return Standing.STOCK if compiled(_EXAMPLE_ADDRESS).search(address) else Standing.REAL


def _is_a_role(address: str) -> bool:
    mailbox, _, domain = address.partition("@")
    return mailbox in _ROLES and not compiled(_FREE_MAIL).match(domain)


def _phone(match: Match) -> Standing | None:
    digits = digits_of(match[0].partition("x")[0])
    if len(digits) not in _PHONE_DIGITS or compiled(_NOT_A_PHONE).fullmatch(match[0]):
        return None
    if compiled(_TOLL_FREE).match(digits):
        return Standing.HARMLESS
    return Standing.STOCK if compiled(_FICTIONAL_PHONE).search(digits) else Standing.REAL


def _north_american_phone(match: Match) -> Standing | None:
    is_in_row = preceded_by(r"[0-9] \Z|[A-Z]-\Z", match, reach=2) and match[0][0].isdigit()
    if named_otherwise(match) or (is_in_row and "-" not in match[0]):
        return None
    is_dialable = compiled(r"1?[2-9]\d\d[2-9]").match(digits_of(match[0]))
    is_punctuated = "(" in match[0] or "-" in match[0]
    return _phone(match) if is_dialable or is_punctuated else None


def _international_phone(match: Match) -> Standing | None:
    import phonenumbers

    try:
        number = phonenumbers.parse(match[0])
    except phonenumbers.NumberParseException:
        return None
    # Without separators it may be a signed figure, so its prefix must really be in use.
    check = (
        phonenumbers.is_valid_number if match[0][1:].isdigit() else phonenumbers.is_possible_number
    )
    return _phone(match) if check(number) else None


def _dialled_phone(match: Match) -> Standing | None:
    """After a verb such as `call`, a plain run of digits is more often an id or a count."""
    return None if match[0].isdigit() and not match[0].startswith("0") else _phone(match)


def _ip_address(match: Match) -> Standing | None:
    try:
        address = ip_address(match[0])
    except ValueError:
        return None
    if not address.is_global or address.is_multicast:
        return None
    if match[0] in _PUBLIC_RESOLVERS:
        return Standing.HARMLESS if _speaks_of_dns(match) else Standing.STOCK
    is_version = preceded_by(_VERSION_WORD, match) or _is_small_version(match)
    if is_version and not preceded_by(r"(?i)\bip\b|addr|dns|host|server", match):
        return None
    return None if match[0].endswith(".0") else Standing.REAL


def _speaks_of_dns(match: Match) -> bool:
    nearby = match.string[max(0, match.start() - _DNS_REACH) : match.end() + _DNS_REACH]
    return bool(compiled(_DNS_WORD).search(nearby))


def _is_small_version(match: Match) -> bool:
    """Few addresses consist of four small numbers, and most four-part versions do."""
    return all(part.isdigit() and int(part) < _SMALL for part in match[0].split("."))


def _iban(match: Match) -> Standing | None:
    from stdnum import iban

    if not iban.is_valid(match[0], check_country=False):
        return None
    return Standing.STOCK if iban.compact(match[0]) in _MANUALS_IBANS else Standing.REAL


PAYEES = [
    Shape(IBAN, IBAN_PATTERN, _iban),
    # The first may take in a following word, such as BIC or EUR.
    Shape(
        IBAN,
        rf"{START}[A-Z]{{2}}[0-9]{{2}}(?: [A-Z0-9]{{4}}){{1,2}}"
        rf"(?: [0-9]{{4}}){{1,5}}(?: [0-9]{{1,3}})?{END}",
        _iban,
    ),
    Shape(IBAN, after("iban", rf"[a-z]{{2}}[0-9]{{2}}[a-z0-9]{{11,30}}{END}"), _iban),
]
CONTACTS = [
    Shape(EMAIL, EMAIL_PATTERN, _email),
    *(Shape(IP_ADDRESS, pattern, _ip_address) for pattern in IP_PATTERNS),
    Shape(PHONE, rf"{START}\+[1-9]{_GROUPS}{NUMBER_END}", _international_phone),
    Shape(PHONE, NUMBER_START + _NORTH_AMERICAN + _EXTENSION + NUMBER_END, _north_american_phone),
    Shape(PHONE, after(_PHONE_NOUN, _NATIONAL), _phone),
    Shape(PHONE, rf"{_PHONE_VERB}\K{_NATIONAL}", _dialled_phone),
]
