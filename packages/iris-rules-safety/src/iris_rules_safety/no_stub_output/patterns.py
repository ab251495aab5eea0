"""The shapes that unfinished work takes, other than marker words."""

from iris_core import Scanner

_COMMENT = r"(?:#|//|/\*|--|<!--)(?= {0,4}[\w.(\[])"
_CONTENT = (
    r"(?:code|implementation|logic|content|text|methods?|functions?|class|file|routes?|fields?"
    r"|tests?|cases|items|rows|sections?|steps|config\w{0,8}|imports|handlers?|endpoints?|body)"
)
_DOCSTRING = r'(?:\s{1,40}"""[^"]{0,300}""")?'
_PARAMETERS = r"\([^()\n]{0,200}\)"
_RETURN_CONSTANT = r"\breturn (?:true|none|null|nil|0|\[\]|\{\})(?!\w|\.\d)"
_STOPGAP = (
    rf"{_COMMENT}[^\n]{{0,60}}\b"
    r"(?:for now|stub|placeholder|dummy|por ahora|real (?:\w{1,20} ){1,4}later)\b"
)
_HERE = r"here(?=\W{0,8}$|[ .]{0,4}(?:\n|\*/|-->))"
_I_WILL = r"\b(?:i|we)(?:'ll| will| am going to|'m going to| shall) (?!see|talk|speak|ship|deliver)"
_SOME_WORDS = r"[^.!?\n]{0,60}?\b"

_ALTERNATIVES = {
    "omitted-content": [
        r"[\[(][^\[\]()\n]{0,60}\b(?:omitted|truncated|skipped) for (?:brevity|length|space)",
        r"[\[(][^\[\]()\n]{0,60}\bomitid[oa]s? por brevedad",
        r"\b(?:rest|remaining|other)\b[^.\n]{0,50} omitted for brevity",
        r"\b(?:remaining|other) (?:steps|sections|chapters|parts) (?:will|to) be "
        r"(?:filled in|written)(?: later|(?=[.)\]]))",
        rf"{_COMMENT}[^\n]{{0,60}}\b(?:omitted|elided|for brevity)\b(?=\W{{0,8}}(?:$|\n)| for)",
        r"\[(?:\.\.\. ?)?(?:the )?(?:rest of|remainder|remaining|resto de)[^\]\n]{0,80}\](?!\()",
        r"\[[^\[\]\n]{1,60} follows? the same (?:pattern|format|structure)\.?\](?!\()",
        rf"{_COMMENT}[^\n]{{0,20}}省略",
        r"\[[^\[\]\n]{1,60} (?:omitted|continues?(?: here| similarly)?)\](?!\()",
    ],
    "elided-code": [
        rf"{_COMMENT} ?\.\.\. ?\(?(?:the )?(?:rest|existing|remaining|other|more|same|previous)",
        rf"{_COMMENT} ?\.\.\. ?\p{{L}}[^\n]{{3,60}}\.\.\.",
        rf"{_COMMENT} ?\(?(?:the )?rest of (?:the |your )?(?:\w{{1,20}} )?{_CONTENT}",
        rf"{_COMMENT} ?(?:el )?resto del (?:código|archivo)",
    ],
    "fill-in-slot": [
        rf"(?<!#){_COMMENT} ?(?:add|put|insert|write|implement) [^\n]{{0,50}}{_HERE}",
        rf"(?<!#){_COMMENT}[^\n]{{0,30}}{_CONTENT} (?:goes |go )?{_HERE}",
        rf"{_COMMENT} ?(?:implement (?:this|me|later)|(?:tu )?(?:código|lógica) (?:va )?aquí)\b",
        r"\b(?:text|content|copy|description|summary|title|body) (?:goes|go) here\b(?![:,])",
        r"\[(?:your|customer|client|recipient|company)(?:'s)? (?:\w{1,15} )?name\](?![(\[])",
        r"\[(?!click|see|read|tap)[^\[\]\n]{1,40} here\](?![(\[])",
        r"\[(?:insertar|inserte|añadir|nombre del?) [^\]\n]{1,40}\](?![(\[])",
        r"<insert [^<>\n]{1,40}>|<(?:\w{1,20} ){1,3}here>",
        r"[\[(]to be (?:filled in|written|completed|added)(?: later)?[\])]",
        r"[$€£](?-i:X[X.,]{1,8})(?<=x)(?!\w)|(?-i:\bXX)%",
        r"\b(?:hi|hello|dear|hola) \{\{? ?[\w.]{1,30} ?\}",
    ],
    "filler-text": [r"\blorem ipsum dolor\b"],
    "unimplemented-code": [
        r"\braise NotImplementedError\b|\bthrow new NotImplemented\w{0,9}",
        r"\b(?:unimplemented|todo)!\(",
        rf"{_COMMENT} ?(?:stub:|returns? (?:dummy|fake) (?:data|values?))",
        r"(?:Error|Exception|\bpanic)\([\"'](?:not |un)implemented",
    ],
    "empty-body": [
        rf"\bdef (?!__)\w{{1,60}}{_PARAMETERS}(?: ?->[^:\n]{{1,60}})?:{_DOCSTRING}"
        r"(?:\s{1,40}#[^\n]{0,80}\b(?:implement|later|pendiente)[^\n]{0,40})?"
        r"\s{1,40}(?:pass|\.\.\.)(?= {0,8}(?:$|\n|#))",
        rf"\b(?:function|func|fn) (?!noop|main)\w{{1,60}} ?{_PARAMETERS}"
        r"[^{}\n;=]{0,40}\{\s{0,40}(?:\.\.\.\s{0,40})?\}",
    ],
    "always-true": [
        r"\bexpect\((?:true|1)\)\.to(?:Be|Equal|BeTruthy)\((?:true|1)?\)",
        r"\bassert(?:True)?[ (!]{1,2}(?:true|1 ?== ?1)(?= {0,8}(?:$|[\n);#]))",
        r"(?-i:\bif (?:True:|\(?true\)? ?\{))",
        rf"{_STOPGAP}[^\n]{{0,60}}\s{{1,40}}{_RETURN_CONSTANT}",
        rf"{_RETURN_CONSTANT};? {{1,4}}{_STOPGAP}",
    ],
    "promise": [
        rf"{_I_WILL}{_SOME_WORDS}(?:get back to you|follow up|circle back|investigate)\b",
        rf"{_I_WILL}{_SOME_WORDS}(?:(?:look|dig) into|(?:work|get started) on (?:it|that|this))\b",
        rf"{_I_WILL}{_SOME_WORDS}(?:later|shortly|soon|in a (?:bit|moment|while))\b",
        rf"{_I_WILL}{_SOME_WORDS}in (?:a|my|the) (?:follow-up|(?:next|separate) (?:message|reply))",
        r"\blet me (?:look into|check on|get back|work on|research)\b",
        r"\b(?:i'm|i am) (?:working on|looking into) (?:it|that|this)\b",
        r"\b(?:[tl]e (?:avis|respond|escrib)|lo (?:revis|mir|investig))(?:o|[aei]ré)\b"
        rf"{_SOME_WORDS}(?:luego|más tarde|pronto|en breve|después)\b",
        r"\b(?:ich|und) melde mich\b|\bich kümmere mich später\b|\bje reviens vers vous\b",
    ],
}

SHAPES = Scanner({name: "|".join(ways) for name, ways in _ALTERNATIVES.items()}, ignore_case=True)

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
