"""Keys, tokens and passwords."""

import re
import tomllib
from importlib.resources import files

from .shape import END, START, Match, Shape, Standing, after, compiled

_ALNUM = "[A-Za-z0-9]"
_URL_SAFE = "[A-Za-z0-9_-]"
_BASE64 = "[A-Za-z0-9+/]"
_TOKEN = r"[A-Za-z0-9][A-Za-z0-9_+/~-]{15,}+(?:\.[A-Za-z0-9_+/~-]++)*+=*+(?![(*]|\.\.\.)"

_VENDOR_TOKENS = {
    "AWS Access Key": rf"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{{16}}{END}",
    "Slack Token": r"(?:xox[abeprs]|xapp)-(?:[0-9][A-Za-z0-9-]{9,}|[A-Za-z0-9]{10}[A-Za-z0-9-]*)",
    "SendGrid Key": rf"SG\.{_URL_SAFE}{{16,}}+\.{_URL_SAFE}{{16,}}",
    "GitHub Token": rf"gh[pousr]_{_ALNUM}{{30,}}|github_pat_[A-Za-z0-9_]{{36,}}",
    "Google API Key": rf"AIza{_URL_SAFE}{{30,}}",
    "npm Token": rf"npm_{_ALNUM}{{30,}}",
    "DigitalOcean Token": r"do[opr]_v1_[a-f0-9]{48,}",
    "Anthropic Key": rf"sk-ant-[a-z]{{3,5}}[0-9]{{2}}-{_URL_SAFE}{{20,}}",
    "OpenAI Key": rf"sk-(?:proj|svcacct|admin)-{_URL_SAFE}{{20,}}",
    "Stripe Key": rf"(?:[sr]k_(?:live|test)|whsec)_{_ALNUM}{{16,}}",
    "Azure Key": rf"(?:AccountKey|SharedAccessKey)=\K{_BASE64}{{40,}}=*"
    rf"|(?={_ALNUM}{{52}}JQQJ9){_ALNUM}+?JQQJ9{_ALNUM}{{19,}}=*"
    r"|[A-Za-z0-9_~.-]{3}[78]Q~[A-Za-z0-9_~.-]{31,34}"
    r"|sv=20[0-9-]{8}&(?=[^\s\"']{1,300}?sig=)\S+?sig=\K[A-Za-z0-9%+/=]{40,}",
    "Google OAuth Secret": rf"GOCSPX-{_URL_SAFE}{{24,}}|ya29\.{_URL_SAFE}[A-Za-z0-9_.-]{{30,}}",
    "GitLab Token": rf"gl(?:pat|ptt|rt|dt)-{_URL_SAFE}{{20,}}",
    "Hugging Face Token": rf"hf_{_ALNUM}{{34,}}",
    "PyPI Token": rf"pypi-AgE{_URL_SAFE}{{50,}}",
    "Docker Token": rf"dckr_(?:pat|oat)_{_URL_SAFE}{{24,}}",
    "Shopify Token": r"shp(?:at|ca|pa|ss)_[a-fA-F0-9]{32}",
    "Twilio Key": rf"SK[a-f0-9]{{32}}{END}",
    "Databricks Token": rf"dapi[a-f0-9]{{32}}{END}",
    "Vault Token": rf"hv[sb]\.{_URL_SAFE}{{24,}}",
    "Telegram Token": rf"(?:bot)?[0-9]{{8,10}}:AA{_URL_SAFE}{{32,}}",
    "Webhook Secret": rf"hooks\.slack\.com/services/T\w{{6,12}}/B\w{{6,12}}/\K{_ALNUM}{{20,}}"
    rf"|discord(?:app)?\.com/api/webhooks/[0-9]{{15,20}}/\K{_URL_SAFE}{{50,}}",
    "JWT": rf"(?<![_-])eyJ{_URL_SAFE}{{8,}}+\.{_URL_SAFE}{{8,}}+\.{_URL_SAFE}{{8,}}",
}
_PREFIXES = {
    prefix: (vendor, length)
    for vendor, prefixes in tomllib.loads(
        files(__package__).joinpath("vendor_keys.toml").read_text(encoding="utf-8")
    ).items()
    for prefix, length in prefixes.items()
}
_INNER, _LAST = "[A-Za-z0-9_+/=.-]", "[A-Za-z0-9_=-]"
# The length is checked in a lookahead, so that the scanner's prefilter need not count that far.
_PREFIXED = "|".join(
    rf"{re.escape(prefix)}(?={_INNER}{{{length - 1},}}{_LAST}){_INNER}{{8,}}{_LAST}"
    for prefix, (_, length) in _PREFIXES.items()
)
_PUBLIC_KEY = (
    rf"{START}(?:pk_(?:live|test)_|sb_publishable_){_URL_SAFE}{{16,}}"
    rf"|apiKey[\"']?: ?[\"']?\KAIza{_URL_SAFE}{{30,}}(?=[^}}]{{0,300}}(?:authDomain|firebase))"
)
_KEY_LABEL = (
    "(?:api|secret|access|subscription|signing|encryption|master) key"
    "|(?:api|client|app|webhook|signing|jwt) secret"
    "|(?:api|access|auth|refresh|session|private|bot) token"
    "|(?:the|your|my) (?:secret|token)|(?<![a-z_]\\s?|-)(?:secret|token)(?=.?:)"
    "|(?:clave|chave|clé) (?:de |da |d')?(?:la )?api|api schlüssel|api 密钥|api キー"
)
_PASSWORD_LABEL = (
    "(?i:pass(?:word|wd|phrase|wort)|_pass|;\\s?pwd|contraseña|mot de passe|senha|密码)"
)
_PASSWORD_LINK = (
    r"""(?:["'*]{0,2} ?[:=]|(?: for [\w@.-]+(?: [\w@.-]+){0,2})? (?:is|es|est|ist):?)"""
)
_PEM_HEADER = r"-----BEGIN (?:[A-Z0-9]{2,10} ){0,2}PRIVATE KEY(?: BLOCK)?-----"
_PEM_BREAK = r"(?:\s|\\[nr])++"
_PEM_FIELD = rf"{_PEM_BREAK}[A-Z][\w-]++: [^\n\\]++"
_PEM_LINE = rf"(?:{_PEM_BREAK})?{_BASE64}{{16,}}+=*+"
_PEM_LAST_LINE = rf"{_PEM_BREAK}[A-Za-z0-9+/=]++(?={_PEM_BREAK}[-=])"
_PEM_BODY = rf"(?:{_PEM_FIELD})*+(?P<body>(?:{_PEM_LINE})++(?:{_PEM_LAST_LINE})?)"

_BLANK = (
    r"(?i)x{8}|(?<![a-z])(?:your|redacted|placeholder|changeme)(?![a-z0-9])"
    r"|your(?:api|key|token|secret|pass)|[_-]here\Z"
)
_MADE_UP = r"(?i)example|sample|dummy|fake|abcdef|123456|abc123"
_REFERENCE = (
    r"\A(?:[$%<{\[(*•/~]|\.\.|[A-Z]+(?:_[A-Z0-9]+)+\Z|[A-Za-z_][\w.]*[(\[]"
    r"|[a-z_]+[0-9]?(?:[._][A-Za-z_]+[0-9]?)+\Z)|://|\*\*\*"
)
_COMMON_PASSWORD = (
    r"(?i)\A(?:my|the|db|user|new|old|top|super)?[_-]?"
    r"(?:pass(?:word|wd)?|pwd?|secret|token|test|admin|root|guest|postgres|mysql|user|bar|x+)\Z"
)
_NO_PASSWORD = frozenset(
    "required optional string hidden invalid incorrect missing changed updated expired unchanged "
    "correct enabled disabled boolean object undefined password".split()
)
_STRONG_PASSWORD = r"\A(?=.*[A-Za-z])(?=.*(?:[0-9]|[!@#$%^&*].))(?![0-9]+[+-]?[a-z-]+\Z).{8}"
_LONGEST_WORD = 15
_SHORTEST_KEY = 20


def _vendor_token(match: Match) -> Standing:
    if compiled(_BLANK).search(match[0]):
        return Standing.HARMLESS
    return Standing.STOCK if compiled(_MADE_UP).search(match[0]) else Standing.REAL


def vendor_of(value: str, label: str) -> str | None:
    """Return who issued a key, if its form says so."""
    if label in _VENDOR_TOKENS and label not in ("JWT", "Webhook Secret", "Vault Token"):
        return {"AWS Access Key": "amazonaws"}.get(label, label.split()[0])
    return next(
        (vendor for start, (vendor, _) in _PREFIXES.items() if value.startswith(start)), None
    )


def is_generated(value: str) -> bool:
    """Tell a generated string from a name in code, such as `settings.paymentGatewayKey`."""
    pieces = compiled("[A-Z]?[a-z]+|[A-Z]+|[0-9]+").findall(value)
    lengths = [len(piece) for piece in pieces] or [0]
    return (
        max(lengths) > _LONGEST_WORD
        or sum(lengths) < 3 * len(pieces)
        or sum(map(str.isdigit, value)) > len(value) / 4
    ) and not compiled(_BLANK).search(value)


def _unbranded_token(match: Match) -> Standing | None:
    is_key = len(match[0]) >= _SHORTEST_KEY and (
        is_generated(match[0]) or compiled(_BLANK).search(match[0])
    )
    return _vendor_token(match) if is_key else None


def _prefixed_token(match: Match) -> Standing | None:
    """A short prefix also opens hashes, paths and names in code."""
    is_hash = compiled("[0-9a-f]+").fullmatch(match[0])
    is_name = compiled(r"(?:[_.-][a-z]{3,}){3}").search(match[0])
    return None if is_hash or is_name or not is_generated(match[0]) else _vendor_token(match)


def _private_key(match: Match) -> Standing:
    return Standing.REAL if match["body"] else Standing.STOCK


def _url_password(match: Match) -> Standing | None:
    value = match[0]
    if compiled(r"\A[$%<{\[*](?![0-9A-F]{2})|\A[A-Z_]+\Z").search(value):
        return None
    if compiled(_COMMON_PASSWORD).search(value):
        return Standing.HARMLESS
    return Standing.STOCK if value.isalpha() and value.islower() else _vendor_token(match)


def _password(match: Match) -> Standing | None:
    value = match[0]
    if compiled(_REFERENCE).search(value) or value.lower() in _NO_PASSWORD:
        return None
    if not compiled(_STRONG_PASSWORD).search(value):
        is_prose = match["link"][-1].isalpha() or not (match["quote"] or match["alone"] is not None)
        return None if is_prose and not any(map(str.isdigit, value)) else Standing.HARMLESS
    if compiled(r"(?i)pass|secret|test").search(value):
        return Standing.STOCK
    return _vendor_token(match)


def _seed_phrase(match: Match) -> Standing | None:
    # None of these is in the BIP-39 word list, and a sentence of twelve words rarely lacks them.
    prose = r"\b(?:the|and|your|for|are|not|with|from|should|them|words|was|which|its|has)\b"
    return None if compiled(prose).search(match[0]) else Standing.REAL


CREDENTIALS = [
    Shape("Private Key Block", rf"{_PEM_HEADER}(?:{_PEM_BODY})?", _private_key),
    Shape("API Key", _PUBLIC_KEY, lambda _: Standing.HARMLESS),
    *(Shape(name, f"{START}(?:{token})", _vendor_token) for name, token in _VENDOR_TOKENS.items()),
    Shape("API Key", rf"{START}(?<![_/+-])(?:{_PREFIXED})", _prefixed_token),
    Shape(
        "AWS Secret Key", after("secret access key|aws secret(?: key)?", _TOKEN), _unbranded_token
    ),
    Shape("API Key", rf"{START}(?<![_-])sk[_-]{_URL_SAFE}{{20,}}", _unbranded_token),
    Shape(
        "API Key", rf"(?:(?i:bearer)|Authorization: (?:Basic|Token)) \K{_TOKEN}", _unbranded_token
    ),
    Shape("API Key", after(_KEY_LABEL, _TOKEN), _unbranded_token),
    Shape(
        "API Key",
        rf"""(?<!PAGE|NEXT)_(?:TOKEN|SECRET)["']? ?[=:] ?["']?\K{_TOKEN}""",
        _unbranded_token,
    ),
    Shape("URL Password", r"""://[^\s:/@"'<>]*+:\K[^\s/"'`,]{3,}(?=@[\w\[])""", _url_password),
    Shape(
        "Password",
        rf"""{_PASSWORD_LABEL}(?P<link>{_PASSWORD_LINK})\** ?\**(?P<quote>["'`]?)\K"""
        r"""(?!=)(?=\S{0,128}+(?!\S)|[^\"]{0,128}+\")[!#-&(-+\--:<-_a-~]{5,}[!#-&+/-9=@-Z^_a-z~](?=[\s"'`.,;:?)*}]|\Z)"""
        r"(?P<alone>(?m:$))?",
        _password,
    ),
    Shape(
        "Seed Phrase",
        after(
            "(?:seed|recovery|mnemonic|backup|wallet) (?:phrase|words)|mnemonic|wallet seed",
            r"(?:(?:[0-9]{1,2}[.)] ?)?[a-z]{3,8},?\s{1,3}){11,23}(?:[0-9]{1,2}[.)] ?)?[a-z]{3,8}\b",
        ),
        _seed_phrase,
    ),
]
