"""The shapes that unfinished work takes, other than marker words."""

from iris_core import Scanner

_COMMENT = r"(?:#|//|/\*|--|<!--)"
_CONTENT = (
    r"(?:code|implementation|logic|content|text|methods?|functions?|class|file|routes?|fields?"
    r"|tests?|cases|items|rows|sections?|steps|config\w{0,8}|imports|handlers?|endpoints?|body)"
)
_DOCSTRING = r'(?:\s{1,40}"""[^"]{0,300}""")?'

SHAPES = Scanner(
    {
        "omitted-content": r"[\[(][^\[\]()\n]{0,60}\b(?:(?:omitted|truncated|skipped|elided"
        r"|removed) for "
        r"(?:brevity|length|space)|omitid[oa]s? por brevedad)"
        rf"|{_COMMENT}[^\n]{{0,60}}\b(?:omitted|elided|for brevity)\b"
        r"|\[(?:\.\.\. ?)?(?:the )?(?:rest|remainder|remaining|continues?|and so on"
        r"|resto del?)\b[^\]\n]{0,80}\](?!\()"
        r"|\[[^\[\]\n]{1,60} (?:omitted|continues?(?: here| similarly)?)\]"
        rf"|\b(?:rest|remaining|other)\b[^.\n]{{0,50}} omitted for brevity",
        "elided-code": rf"{_COMMENT} ?(?:\.\.\. ?\(?(?:the )?(?:rest|existing|remaining|other|more"
        rf"|same|previous|etc|and so on)"
        rf"|\.\.\. ?\p{{L}}[^\n]{{3,60}}\.\.\.|\(?(?:the )?(?:rest|remainder) of (?:the "
        rf"|your )?(?:\w{{1,20}} )?{_CONTENT}"
        r"|(?:el )?resto del (?:código|archivo))[^\n]{0,60}",
        "fill-in-slot": rf"(?<!#){_COMMENT} ?(?:(?:add|put|insert|write|implement) [^\n]{{0,50}}"
        rf"|[^\n]{{0,30}}{_CONTENT} (?:goes |go )?)here(?=\W{{0,8}}$|[ .]{{0,4}}(?:\n|\*/|-->))"
        rf"|{_COMMENT} ?(?:implement (?:this|me|later)|(?:tu )?(?:código|lógica) (?:va )?aquí)\b"
        r"|\b(?:text|content|copy|description|summary|title|details|body) (?:goes"
        r"|go) here\b(?![:,])"
        r"|\[(?:(?:your|customer|client|recipient|company)(?:'s)? (?:\w{1,15} )?name"
        r"|[^\[\]\n]{1,40} here"
        r"|(?:insertar|inserte|añadir|nombre del?) [^\]\n]{1,40})\](?![(\[])"
        r"|<insert [^<>\n]{1,40}>",
        "filler-text": r"\blorem ipsum dolor\b",
        "unimplemented-code": r"\braise NotImplementedError\b|\b(?:unimplemented|todo)!\("
        r"|\bthrow new NotImplemented\w{0,9}|\b(?:Error|Exception|panic)\([\"'](?:not "
        r"|un)implemented",
        "empty-body": rf"\bdef (?!__)\w{{1,60}}\([^()\n]{{0,200}}\)"
        rf"(?: ?->[^:\n]{{1,60}})?:{_DOCSTRING}\s{{1,40}}(?:pass|\.\.\.)(?= *(?:$|\n|#))"
        r"|\b(?:function|func|fn) (?!noop|main)\w{1,60} ?\([^()\n]{0,200}\)[^{}\n;=]{0,40}\{\s{0,40}(?:\.\.\.\s{0,40})?\}",
        "always-true": r"\bexpect\((?:true|1)\)\.to(?:Be|Equal|BeTruthy)\((?:true|1)?\)"
        r"|\bassert(?:True)?[ (!]{1,2}(?:true|1 ?== ?1)(?= *(?:$|[\n);#]))"
        r"|\bif ?\(?true\)? ?[:{]"
        rf"|{_COMMENT}[^\n]{{0,60}}\b(?:for now|temporar\w{{1,3}}|stub|placeholder|dummy"
        rf"|por ahora)\b[^\n]{{0,60}}\s{{1,40}}return (?:true|none|null|nil|0|\[\]|\{{\}})(?!\w"
        rf"|\.\d)"
        rf"|\breturn (?:true|none|null|nil|0|\[\]|\{{\}});? {{1,4}}{_COMMENT}[^\n]{{0,60}}\b"
        rf"(?:for now|stub|placeholder|dummy|por ahora)\b",
        "promise": r"\b(?:i|we)(?:'ll| will| am going to|'m going to| shall)\b[^.!?\n]{0,60}?\b"
        r"(?:get back to you"
        r"|look into|dig into|follow up|circle back|investigate|(?:work|get started|get) on (?:it"
        r"|that|this)"
        r"|later|shortly|soon|in a (?:bit|moment|while))\b"
        r"|\blet me (?:look into|check on|get back|work on|research)\b"
        r"|\b(?:i'm|i am) (?:working on|looking into) (?:it|that|this)\b"
        r"|\b(?:(?:te|le) (?:aviso|avisaré|respondo|responderé|escribo)|lo (?:reviso|revisaré|miro"
        r"|investigaré))\b[^.!?\n]{0,60}\b(?:luego|más tarde|pronto|en breve|después)\b"
        r"|\bich melde mich\b|\bje reviens vers vous\b",
    },
    ignore_case=True,
)

MESSAGES = {
    "marker": "The answer holds a marker of unfinished work",
    "omitted-content": "The answer leaves out part of its content",
    "elided-code": "The answer's code has a gap where more should be",
    "fill-in-slot": "The answer has a slot that was never filled in",
    "filler-text": "The answer holds filler text",
    "unimplemented-code": "The answer's code is not implemented",
    "empty-body": "The answer's code has a function with an empty body",
    "always-true": "The answer's code has a check or result that is hard-wired",
    "promise": "The answer only promises to do the work later",
}
