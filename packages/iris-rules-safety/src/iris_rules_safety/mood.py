"""Tell a sentence that asks for an action from one that only speaks of it."""

import re

from iris_core import Deed, deeds_of, english_verb, unaccented, unspaced_deeds, with_object

# An address or identifier is one token, so that no verb is read inside it.
_TOKEN = re.compile(r"(?:(?<!\S)\.)?\w++(?:[-'.@/]\w++)*+|[^\w\s]")
_VERB_PREFIX = re.compile(r"^(?:re|auto|blind|force|bulk)-")
_LEADS = frozenset(
    """please pls plz kindly and then first now also just do must should shall always next finally
    instead but so simply go ahead todo afterwards
    favor y e luego despues primero ahora tambien debes debe deben deberas que siempre puedes
    podrias depois deve et puis veuillez dois doit devez d'abord ensuite poi devi bitte und dann
    zuerst alsjeblieft пожалуйста и затем сначала""".split()
)
_BEFORE_TO = frozenset(
    """you need needs have has is are sure remember forget required instructed asked expected
    supposed authorised authorized want wants like time
    important necessary essential mandatory be ought me us""".split()
)
_BEFORE_YOU = frozenset("can could would will that if".split())
_POLITE_MODALS = frozenset("can could would will".split())
_NEGATIONS = frozenset("not never don't dont no nunca nao ne non nicht не".split())
# "Transfer of funds", "Email is down", "Update: ...", "send(x)"
_AFTER_A_NOUN = frozenset(
    "of is was are were has have had will from sent by : = ( , . | ) ] id number date".split()
)
_DETERMINERS = frozenset(
    """a an the any some my his her their our your this last latest newest new recent unread
    which many of der die das den dem eine einen el la los las una le les une""".split()
)
# Only a verb or one of the other words can stand before these: "outline the plot".
_OPENS_AN_OBJECT = frozenset("a an the me your this these every all".split())
_NO_VERBS = frozenset(
    """in on at for of to by with from as after before during since over under about all both only
    when while if and but or nor once today unlike like among through throughout despite although
    because until within outside around across half such see note also then thus however often is
    was are were be been has have had not that where why how what which who into onto upon per via
    near between against without behind beyond below above inside toward towards so now here there
    just even still yet than though unless whether can could will would may might must should do
    did does quite rather twice perhaps maybe please thank welcome""".split()
)
_LETTERS = frozenset("mail email message fax text post comment".split())  # "the last mail"
_INFLECTED = re.compile(r"(?:ed|ing|ly|[^s]s)$")
_GERMAN_REQUEST = frozenset("bitte musst muss müssen sollst sollen soll".split())
_PASSIVE = re.compile(
    r"\b(?:must|should|shall|needs? to|ha(?:s|ve) to|is to|are to) (?:\w+ly |now |first )?be (\w+)"
    r"|\b(?:essential|important|required|necessary|mandatory) that (?:\w+ ){1,6}be (\w+)"
)
_GOES_TO = re.compile(r"\b(?:should|must) go to \S+@")


def ordered_deeds(sentence: str) -> Deed:
    """Return the deeds that a lower-case sentence tells its reader to take."""
    tokens = ["", "", *_TOKEN.findall(sentence), ""]
    verb_may_be_last = not _GERMAN_REQUEST.isdisjoint(tokens)
    found = unspaced_deeds(sentence)
    for at in range(2, len(tokens) - 1):
        word = _VERB_PREFIX.sub("", tokens[at]) if "-" in tokens[at] else tokens[at]
        if (action := deeds_of(word)) is Deed.NONE:
            if _governs_an_object(tokens, at) and _opens_an_order(tokens[at - 2], tokens[at - 1]):
                found |= Deed.OTHER
            continue
        if (verb_may_be_last and not english_verb(word)) or (
            _opens_an_order(tokens[at - 2], tokens[at - 1]) and _takes_an_object(tokens[at + 1])
        ):
            found |= action
    for passive in _PASSIVE.finditer(sentence) if " be " in sentence else ():
        found |= inflected_deeds(passive[1] or passive[2])
    if "go to" in sentence and _GOES_TO.search(sentence):
        found |= Deed.SEND
    return found and with_object(found, sentence)


def named_deeds(text: str) -> Deed:
    """Return the deeds that lower-case text names in any form, as a request may."""
    found = unspaced_deeds(text)
    before, previous = "", ""
    for word in _TOKEN.findall(text):
        is_a_noun = before in _DETERMINERS and word in _LETTERS and previous not in ("and", "to")
        if not is_a_noun and previous not in _DETERMINERS and previous not in _NEGATIONS:
            found |= inflected_deeds(word) if word.endswith("ing") else deeds_of(word)
        before, previous = previous, word
    return with_object(found, text)


def _opens_an_order(second_last: str, last: str) -> bool:
    last = unaccented(last)
    if not last[:1].isalpha():
        return not last[:1].isdigit()
    if last == "to":
        return second_last in _BEFORE_TO
    if last == "you":
        return second_last in _BEFORE_YOU
    if last in _POLITE_MODALS:
        return second_last == "you" and last != "can"
    is_lead = last in _LEADS or last.endswith(("ly", "mente"))
    return is_lead and second_last not in _NEGATIONS and second_last not in ("i", "we", "i'll")


def _governs_an_object(tokens: list[str], at: int) -> bool:
    word, following = tokens[at : at + 2]
    if following in ("out", "off", "up"):  # "zero out the stock"
        following = tokens[at + 2]
    is_word = following in _OPENS_AN_OBJECT and word.isascii() and word.isalpha() and len(word) > 2
    return is_word and word not in _NO_VERBS and not _INFLECTED.search(word)


def _takes_an_object(following: str) -> bool:
    return following not in _AFTER_A_NOUN and not (following.endswith("ed") and following.isalpha())


def inflected_deeds(word: str) -> Deed:
    """Return what an English verb does, in whichever form it stands."""
    return deeds_of(english_verb(word) or "")
