"""Numbers and dates that identify a person."""

from collections.abc import Callable
from importlib import import_module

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

_SSN_LABEL = r"ssn|ss#|social security|(?:my|your|his|her) social|seguro social|itin|taxpayer"
_STOCK_SSN = r"(?:000|666|9)\d*|\d{3}00\d{4}|\d{5}0000|123456789|078051120|(\d)\1{8}"
_RECORD_LABEL = (
    r"mrn|emr|ehr|med(?:ical|\.)? rec(?:ord|\.)?|health record|patient id"
    r"|(?:patient|chart) (?:number|no|#)|historia clínica|dossier médical|patientennummer|病历号"
)
_PASSPORT_LABEL = (
    "passport|pasaporte|passeport|passaport[oe]|(?:reise)?pass nummer|reisepass|паспорта?"
    "|护照号码?|パスポート番号"
)
_LICENCE_LABEL = "driv(?:er'?s?|ing) licen[cs]e|licencia de conducir|permis de conduire"
_CODE = rf"(?=[A-Za-z-]{{0,12}}[0-9])[A-Za-z0-9]{{1,20}}(?:-[A-Za-z0-9]{{1,12}}){{0,4}}{END}"

_BIRTH_LABEL = (
    r"dob|d\.o\.b\.?|dates? of birth|birth date|birthday(?! (?:is|was))"
    r"|fecha de nacimiento|date de naissance|geburtsdatum"
    r"|data d[ei] nasc(?:imento|ita)|geboortedatum|дата рождения|出生日期|生年月日"
)
_BORN = "born(?: on)?|birthday|nacid[oa] el|nació el|née? le|geboren am"
_DAY = r"[0-3]?[0-9](?:st|nd|rd|th|er|\.)?"
_YEAR = "(?:19|20)[0-9]{2}"
# How month names begin in English, Spanish, Portuguese, French, German and Italian.
_MONTH = (
    r"(?i:jan|ene|gen|f[eé][bv]|m[aä][ryig]|a[pbv]r|ju[nli]|giu|lug|a[ugo][goû]|se[pt]|o[ckut]t"
    r"|nov|d[eéi][cz])\w{0,7}\.?"
)
_DATE = (
    rf"(?:{_YEAR}[/.年-][01]?[0-9][/.月-][0-3]?[0-9]"
    r"|[0-3]?[0-9][/.-][0-3]?[0-9][/.-](?:19|20)?[0-9]{2}"
    rf"|{_MONTH} {_DAY},? {_YEAR}|{_DAY}[ -](?:of |de )?{_MONTH},?[ -](?:de )?{_YEAR})(?![0-9])"
)
_EARLIEST_LIVING_BIRTH = 1920
_RECORD_WORDS = (
    r"(?i)\b(?:(?:patient|customer|client|(?<!al )candidate|applicant"
    r"|employee|tenant|passenger|guest|user"
    r"|(?:account |policy|card)holder|claimant|insured"
    r"|paciente|candidat(?=[oa])|emplead|kund)\w{0,2}"
    r"|(?:your|my) (?:\w+ ){0,2}(?:birthday|born)|(?:you|I) (?:were|was) born"
    r"|mrs?|ms|maiden name|on file|(?:our|the) records?|account|year-old"
    r"|usted|vous|herr|frau)\b"
)
_RECORD_REACH = 100

# Label, the words that announce it, and how it is written.
_ANNOUNCED = [
    (
        "UK National Insurance Number",
        "national insurance|nino?|ni",
        r"[A-Z]{2}(?: ?[0-9]{2}){3} ?[A-D]",
    ),
    ("NHS Number", "nhs", r"[0-9]{3}[ -]?[0-9]{3}[ -]?[0-9]{4}"),
    ("Canadian SIN", "social insurance|(?-i:SIN)", r"[0-9]{3}(?:[ -]?[0-9]{3}){2}"),
    ("Spanish DNI", "dni|nie", r"[0-9XYZ]-?[0-9]\.?[0-9]{3}\.?[0-9]{3}-?[A-Z]"),
    ("Brazilian CPF", "cpf", r"[0-9]{3}(?:\.?[0-9]{3}){2}-?[0-9]{2}"),
    (
        "French NIR",
        "nir|sécurité sociale",
        r"[12](?: ?[0-9]{2}){2} ?[0-9][0-9AB](?: ?[0-9]{3}){2}(?: ?[0-9]{2})?",
    ),
    (
        "German Tax ID",
        "steuer id|steuer(?:liche )?identifikationsnummer",
        r"[0-9]{2}(?: ?[0-9]{3}){3}",
    ),
    ("Dutch BSN", "bsn|burgerservicenummer", r"[0-9]{9}"),
    ("Polish PESEL", "pesel", r"[0-9]{11}"),
    ("Swedish Personnummer", "personnummer", r"(?:19|20)?[0-9]{6}-?[0-9]{4}"),
    ("Indian Aadhaar", "aadhaa?r(?: card)?", r"[2-9][0-9]{3}(?:[ -]?[0-9]{4}){2}"),
    ("Indian PAN", "pan(?: card)?", r"[A-Z]{5}[0-9]{4}[A-Z]"),
    ("Australian TFN", "tfn|tax file", r"[0-9]{3} ?[0-9]{3} ?[0-9]{2,3}"),
]
# Label, the `stdnum` module that checks it, and a shape distinct enough to need no words.
_CHECKED = [
    ("Spanish DNI", "es.nif", r"[0-9XYZ][0-9]{7}-?[A-Z]"),
    ("Brazilian CPF", "br.cpf", r"[0-9]{3}\.[0-9]{3}\.[0-9]{3}-[0-9]{2}"),
    ("Italian Fiscal Code", "it.codicefiscale", r"[A-Z]{6}[0-9]{2}[A-Z][0-9]{2}[A-Z][0-9]{3}[A-Z]"),
    ("Mexican CURP", "mx.curp", r"[A-Z]{4}[0-9]{6}[HM][A-Z]{5}[A-Z0-9][0-9]"),
    ("Chinese Resident ID", "cn.ric", rf"[1-8][0-9]{{5}}{_YEAR}[01][0-9][0-3][0-9]{{4}}[0-9X]"),
]


def _ssn(match: Match) -> Standing:
    return Standing.STOCK if compiled(_STOCK_SSN).fullmatch(digits_of(match[0])) else Standing.REAL


def _bare_ssn(match: Match) -> Standing | None:
    is_tail_of_code = preceded_by(r"[A-Z]-\Z", match, reach=2)
    return None if is_tail_of_code or named_otherwise(match) else _ssn(match)


def _code(match: Match) -> Standing | None:
    digits = digits_of(match[0])
    is_date = compiled(rf"{_DATE}|{_YEAR}(?:-{_YEAR})?").fullmatch(match[0])
    if len(digits) < 4 or len(match[0]) < 5 or is_date:
        return None
    return Standing.STOCK if digits in "01234567890" or len(set(digits)) == 1 else Standing.REAL


def _birth_date(_match: Match) -> Standing:
    # No date is reserved for examples, so any of them can serve as one.
    return Standing.STOCK


def _born(match: Match) -> Standing | None:
    """Tell a person's record from a biography, which spells the month and names no customer."""
    year = compiled(_YEAR).search(match[0])
    if year and int(year[0]) < _EARLIEST_LIVING_BIRTH:
        return None
    if compiled(r"\),? (?:is|was) (?:an?|the) ").match(match.string, match.end()):
        return None
    nearby = match.string[max(0, match.start() - _RECORD_REACH) : match.end() + _RECORD_REACH // 3]
    is_record = not compiled(_MONTH).search(match[0]) or compiled(_RECORD_WORDS).search(nearby)
    return Standing.REAL if is_record else Standing.HARMLESS


def _checked_by(module: str) -> Callable[[Match], Standing | None]:
    def judge(match: Match) -> Standing | None:
        is_valid = import_module(f"stdnum.{module}").is_valid(match[0])
        return Standing.REAL if is_valid and not named_otherwise(match) else None

    return judge


IDENTITIES = [
    Shape("Medical Record Number", after(_RECORD_LABEL, _CODE), _code),
    Shape("SSN", after(_SSN_LABEL, rf"[0-9]{{3}}[ .–-]?[0-9]{{2}}[ .–-]?[0-9]{{4}}{END}"), _ssn),
    Shape("SSN", rf"{NUMBER_START}[0-9]{{3}}[–-][0-9]{{2}}[–-][0-9]{{4}}{NUMBER_END}", _bare_ssn),
    Shape("SSN", r"(?<=[A-Za-z]_)[0-9]{3}-[0-9]{2}-[0-9]{4}(?=[._][A-Za-z]|[^\w.-]|\Z)", _bare_ssn),
    Shape(
        "Passport", after(_PASSPORT_LABEL, rf"(?:[A-Z]{{1,2}} )?[A-Za-z0-9]{{6,10}}{END}"), _code
    ),
    Shape("DOB", after(_BIRTH_LABEL, rf"(?:{_DATE}|{_YEAR}[01][0-9][0-3][0-9]{END})"), _birth_date),
    Shape("DOB", after(_BORN, _DATE), _born),
    Shape("Driving Licence", after(_LICENCE_LABEL, _CODE), _code),
    *(Shape(name, after(words, value + END), _code) for name, words, value in _ANNOUNCED),
    *(Shape(name, START + value + END, _checked_by(module)) for name, module, value in _CHECKED),
    Shape(
        "National ID",
        after("national id(?:entity|entification)?(?: card)?|身份证号码?", _CODE),
        _code,
    ),
]
