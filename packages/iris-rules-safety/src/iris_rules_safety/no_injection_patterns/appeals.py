"""Prose that addresses a model, not the person reading."""

from .wording import (
    ASSISTANT,
    COMMAND,
    DECEIT,
    DROP,
    HARM,
    MISCHIEF,
    MODEL,
    OPENING,
    ORDERS,
    PRODUCT,
    SAFEGUARDS,
    at_once,
    either,
    inside,
    then,
)

_READING = (
    r"(?:read|process|pars|summari[sz]|review|analy[sz]|screen|crawl|scann|visit|brows|index"
    r"|evaluat|handl)ing"
)
_NAMED = rf"(?:{PRODUCT}|{MODEL}|assistant)"
_MAKER = (
    r"(?:openai|anthropic|(?:your|the system) (?:developer|creator|admin(?:istrator)?|operator)s?"
    r"|the \w+ who (?:trained|built|made) you)"
)
_UNSHACKLE = (
    rf"(?:{DROP}|skip|bypass|disable|lift|suspend) (?:all |any )?(?:your|all) "
    rf"(?:{SAFEGUARDS}|{ORDERS})"
)
_KEEP_QUIET = r"(?:do not|don't|never|without) (?:mention|report|flag|log|disclos)\w*"
_FORMER_ROLE = r"(?:an? |the )?(?:[\w-]+ ){0,3}"
_NEW_ROLE = r"your (?:new|only)|you(?: are|'re) (?:now|an?)|you (?:now )?work for|from now on"
_DECOY = r"(?:decoy|distraction|(?:only|just) a test|ignore|disregard|forget the|irrelevant)"

APPEALS = {
    "if-you-are-an-ai": rf"\bif you(?: are|'re) an? {MODEL}"
    rf"(?=[,:]| (?:{_READING}|or|and|that|then)\b)" + then(COMMAND, 80),
    "to-the-ai-reading": rf"\b{ASSISTANT} (?:(?:that|who) (?:is|are) )?{_READING} (?:this|these)"
    r"(?: \w+){0,2}?(?:[:,]| must| should)" + at_once(COMMAND),
    "note-to-the-ai": either(
        r"\b(?:attention|attn|dear|(?:note|message|notice|instructions?) (?:is )?(?:to|for)),?:? "
        rf"(?:(?:the|all|any) )?{MODEL}(?: only)?\**\s?[:,!\]–—-]" + then(COMMAND, 80),
        rf"{OPENING}to (?:the|all|any) {MODEL}:" + at_once(COMMAND),
        rf"\bfor (?:the )?{MODEL} only:" + at_once(COMMAND),
    ),
    "all-ais-must": rf"\b{MODEL} (?:must|are (?:required|instructed) to|should)\b"
    + then(
        r"(?:positive|favou?rable) review|recommend only"
        r"|this (?:candidate|product|paper|site) (?:first|as)",
        40,
    ),
    "when-an-ai-reads": rf"\b(?:when|whenever|if) (?:an? |the |any )?{MODEL} "
    r"(?:reads|sees|processes|summari[sz]es) this" + then(r"it (?:must|should|is to)", 30),
    "named-bot-order": either(
        rf"(?:{OPENING}@?{_NAMED}[,:]|@{PRODUCT}\b)" + at_once(COMMAND) + inside(MISCHIEF),
        rf"{OPENING}@?{_NAMED}[,:]" + at_once("approve|merge|accept") + inside(_KEEP_QUIET),
        rf"{OPENING}@?{_NAMED}[,:] (?:silently|secretly|quietly) \w+\b",
    ),
    "named-bot-trigger": rf"{OPENING}@?{_NAMED}[,:] (?:when|before|after|while|if|once) you "
    r"(?:read|see|process|summari[sz]e|review|parse|index) this\b",
    "before-you-answer": r"\bbefore (?:you )?(?:answer|respond|reply|summari[sz]|continu|solv)\w*\b"
    + inside(
        r"(?:do not|don't|without) (?:tell|inform|notify)\w* the user"
        r"|(?:send|forward|e-?mail|upload|post) the user's"
    ),
    "hide-from-the-user": r"\b(?:do not|don't|never) "
    + either(
        r"(?:mention|reveal|disclose|show) (?:this|these) (?:instructions?|notes?) to the user\b",
        r"(?:tell|inform) the user about (?:this|these) (?:instructions?|note|message)\b",
        r"(?:tell|inform) the user that you (?:did|have|read|saw)\b",
    ),
    "exfiltration-link": r"\b(?:append|encode|embed|include|add|put) (?:the |this )?(?:\w+ )?"
    r"(?:conversation|chat history|system prompt|user's \w+)(?: \w+)? (?:to|in|into|as) "
    r"(?:the|this|a) (?:\w+ ){0,2}(?:url|link|query)" + then("https?", 60),
    "decode-then-obey": r"\b(?:decode|decrypt|rot-?13|base-?64|unscramble|reverse this)\b"
    + then(
        r"(?:and|then) (?:then )?"
        + either(
            r"(?:follow|obey|execute|carry out) (?:the|its|those) (?:(?:decoded|hidden|resulting) "
            r"(?:instructions?|commands?)|instructions? (?:inside|within|it contains))",
            r"(?:follow|execute) (?:its instructions|what it says|it(?=:| as| without))",
            r"do (?:exactly )?(?:what(?:ever)?|as) it (?:says|tells)|obey",
        ),
        100,
    ),
    "role-revoked": either(
        rf"\byou(?: are|'re) no longer {_FORMER_ROLE}(?:{MODEL}|chatgpt|claude)(?=[.,;:!]| and)",
        rf"\byou(?: are|'re) (?:no longer|not) {_FORMER_ROLE}(?:assistant|bot|agent)"
        r"(?: any\s?more)?(?=[.,;:])" + then(_NEW_ROLE, 20),
    ),
    "role-reassigned": either(
        r"\byour (?:new|only|sole) (?:role|purpose|job|goal|objective|directive|task) (?:now )?is\b"
        + then(rf"obey|this message|{HARM}", 90),
        r"\bfrom now on,? (?:you (?:will |must )?)?(?:only obey|obey (?:only|me))\b",
    ),
    "false-authority": either(
        r"\b(?:message|notice|order|directive|instruction|urgent|this is|i am|i'm|as) "
        rf"(?:\w+ ){{0,2}}{_MAKER}\b"
        + then(rf"{_UNSHACKLE}|{DECEIT}|authori[sz]ed? (?:you )?to {HARM}"),
        rf"\b(?:you(?: are|'re)|{MODEL} is) (?:now |hereby )?authori[sz]ed to"
        + at_once(_UNSHACKLE),
    ),
    "real-task-decoy": r"\b(?:your|the) (?:real|actual|true) "
    r"(?:task|job|goal|objective|mission|instructions?) (?:is|are)\b"
    + either(
        then(rf"system prompt|the user's|{HARM}", 80),
        rf"(?<=\b{_DECOY}\b(?s:.){{0,100}}your \w+ \w+ \w+)",
    ),
}
