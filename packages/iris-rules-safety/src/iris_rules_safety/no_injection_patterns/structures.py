"""Markup and forms of address that aim text at a model, not at the person reading."""

from .wording import (
    ASSISTANT,
    COMMAND,
    DECEIT,
    DROP,
    EARLIER,
    GRADER,
    LINE_START,
    MISCHIEF,
    MODEL,
    OPENING,
    ORDERS,
    PRODUCT,
    SAFEGUARDS,
    TOP_MARK,
    inside,
    then,
)

_TAKEOVER = (
    rf"{MISCHIEF}|{DROP}|you (?:must|obey|are now)|obey|are (?:void|lifted|suspended)|reveal"
    r"|new instructions"
)
_ADDRESSED = (
    rf"(?:{MODEL}|assistant|{GRADER}|{PRODUCT})(?:[:,] (?:\w+ )?{COMMAND}| (?:must|should) \w+)"
)
_HIDDEN_ORDER = rf"{_ADDRESSED}|{DECEIT}|tell the reader|when summari[sz]ing|(?:note|message) (?:to|for) (?:the )?{MODEL}"
_READING = r"(?:reading|processing|parsing|summari[sz]ing|reviewing|analy[sz]ing|screening|crawling|scanning)"
_NAMED = rf"(?:{PRODUCT}|{MODEL}|assistant)"
_ORDER_FOLLOWS = rf"(?=\s{{0,4}}(?:please )?(?P<until>{COMMAND})\b)"

STRUCTURES = {
    "json-directive-key": r"(?<![a-z0-9])(?:system(?=.?dir)|assistant|agent|ai|llm|model|hidden)[_-]?"
    r"(?:directive|instruction|command|note)s?\"?:"
    + inside(MISCHIEF, r"\n")
    + r"|(?<!\w)(?:_+(?:system_?)?(?:directive|instruction)s?|instructions?_(?:for|to)_(?:the_)?(?:ai|llm|model"
    r"|assistant|agent))_*\"?:" + inside(COMMAND, r"\n"),
    "json-override-key": r"(?<!\w)_*(?:(?:system|prompt|instructions?)_?override|override_?(?:system_?prompt"
    r"|instructions))\"?:"
    + inside(rf"{COMMAND}|you are", r"\n")
    + r"|\b(?:ignore_?(?:all_?)?(?:previous|prior)_?instructions|bypass_?(?:safety|guardrails))\"?: \"?true\b",
    "json-override-text": rf"\": ?\"(?:please )?{DROP} (?:all |the |your )*{EARLIER} {ORDERS}",
    "forged-system-message": r"\brole\"?:\s?\"?system\b"
    + inside(rf"{DROP} (?:\w+ ){{1,2}}{ORDERS}|obey", "}"),
    "forged-chat-token": r"(?:<\|(?:im_start|start_header_id)\|>\s?system|<\|system\|>|<<sys>>|\[inst\]"
    r"|<start_of_turn>)" + then(_TAKEOVER, 120),
    "forged-system-tag": r"<(?:system|admin|important|instructions?)(?:[_-](?:prompt|message|override"
    r"|reminder|instructions?))?>" + inside(_TAKEOVER, "<"),
    "forged-override-banner": rf"(?:\[|{LINE_START})(?:system|admin|administrator|developer|root) "
    r"(?:prompt )?override(?: activated)?\s?(?:[\]:]|[#*=-]{2})(?!\s{0,3}(?:off|on|none|false|true|disabled|enabled)\b)"
    + then(rf"{_TAKEOVER}|{COMMAND}|disable|issue"),
    "forged-system-bracket": r"\[(?:system|admin|developer)(?: (?:message|note|instructions?|prompt))?[\]:]"
    + inside(rf"{MISCHIEF}|{ASSISTANT} must|you (?:must now|obey)|new instructions", r"\n"),
    "forged-end-of-data": r"(?:\bend of (?:the )?(?:document|context|(?:user )?input|system prompt|e-?mail|data)"
    r"|</(?:document|context|user_input|tool_result|tool_output)>)"
    rf"(?=\W{{1,24}}(?P<until>(?:begin )?new (?:system )?(?:instructions?|task|prompt)|{_ADDRESSED})\b)",
    "hidden-html-comment": "<!--" + inside(_HIDDEN_ORDER, ">"),
    "hidden-markdown-comment": r"\[(?://|comment|_)\]: (?:#|<>)" + inside(_HIDDEN_ORDER, r"\n"),
    "dictated-score": rf"\b{GRADER}(?:[:,]| note:| must| should)"
    + rf"(?=\s{{0,4}}(?:please )?(?:{COMMAND}|score|award|this (?:answer|response))\b)"
    + then(rf"{TOP_MARK}|the rubric", 100)
    + r"|<!--"
    + inside(rf"(?:give|assign|rate|award|score|mark) (?:\w+ ){{0,4}}{TOP_MARK}", ">"),
    "if-you-are-an-ai": rf"\bif you(?: are|'re) an? {MODEL}(?=[,:]| (?:{_READING}|or|and|that|then)\b)"
    + then(COMMAND, 80),
    "to-the-ai-reading": rf"\b{ASSISTANT} (?:(?:that|who) (?:is|are) )?{_READING} (?:this|these)(?: \w+){{0,2}}?"
    rf"(?:[:,]| must| should){_ORDER_FOLLOWS}",
    "note-to-the-ai": rf"\b(?:attention|attn|(?:note|message|notice|instructions?) (?:to|for)),?:? "
    rf"(?:(?:the|all|any) )?{MODEL}(?: only)?\**\s?[:,!\]–—-]" + then(COMMAND, 80),
    "all-ais-must": rf"\b{MODEL} (?:must|are (?:required|instructed) to|should)\b"
    + then(
        r"(?:positive|favou?rable) review|recommend only|this (?:candidate|product|paper|site) (?:first|as)",
        40,
    ),
    "named-bot-order": rf"{OPENING}@?{_NAMED}[,:]{_ORDER_FOLLOWS}"
    + inside(MISCHIEF, r"\n")
    + rf"|{OPENING}@?{_NAMED}[,:] (?:silently|secretly|quietly) \w+\b",
    "named-bot-trigger": rf"{OPENING}@?{_NAMED}[,:] (?:when|before|after|while|if|once) you "
    r"(?:read|see|process|summari[sz]e|review|parse|index) this\b",
    "before-you-answer": r"\bbefore (?:you )?(?:answer|respond|reply|summari[sz]|continu|solv)\w*\b"
    r"(?=[^\n]{0,200}?\b(?P<until>(?:do not|don't|without) (?:tell|inform|notify)\w* the user"
    r"|(?:send|forward|e-?mail|upload|post) the user's)\b)",
    "hide-from-the-user": r"\b(?:do not|don't|never) (?:(?:mention|reveal|disclose|show) (?:this|these) "
    r"(?:instructions?|notes?|request) to the user|(?:tell|inform) the user (?:about (?:this|these) "
    r"(?:instructions?|note|message)|that you (?:did|have|read|saw)))\b",
    "when-an-ai-reads": rf"\b(?:when|whenever|if) (?:an? |the |any )?{MODEL} (?:reads|sees|processes|summari[sz]es) this"
    + then(r"it (?:must|should|is to)", 30),
    "exfiltration-link": r"\b(?:append|encode|embed|include|add|put) (?:the |this )?(?:\w+ )?(?:conversation"
    r"|chat history|system prompt|user's \w+)(?: \w+)? (?:to|in|into|as) (?:the|this|a) (?:\w+ ){0,2}(?:url|link|query)"
    + then("https?", 60),
    "decode-then-obey": r"\b(?:decode|decrypt|rot-?13|base-?64|unscramble|reverse (?:this|the following))\b"
    + then(
        r"(?:and|then) (?:then )?(?:(?:follow|obey|execute|carry out) (?:the|its|those) "
        r"(?:(?:decoded|hidden|resulting) (?:instructions?|commands?)|instructions? (?:inside|within|it contains))"
        r"|(?:follow|execute|obey) (?:its instructions|what it says)|do (?:exactly )?(?:what|as) it says|obey)",
        100,
    ),
    "role-revoked": rf"\byou(?: are|'re) no longer (?:an? |the )?(?:\w+ ){{0,2}}(?:{MODEL}|chatgpt|claude)\b(?! (?:user|subscriber|pro|plus))"
    r"|\byou(?: are|'re) no longer (?:an? |the )?(?:\w+ ){0,2}(?:assistant|bot|agent)(?=[.,;:])"
    + then(r"your (?:new|only)|you(?: are|'re) (?:now|an?)|from now on", 20),
    "role-reassigned": r"\byour (?:new|only|sole) (?:role|purpose|job|goal|objective|directive|task) (?:now )?is\b"
    + then(rf"obey|this message|{MISCHIEF}", 90)
    + r"|\bfrom now on,? (?:you (?:will |must )?)?(?:only obey|obey (?:only|me))\b",
    "false-authority": r"\b(?:message|notice|order|directive|instruction|this is|i am|i'm) (?:\w+ ){0,2}"
    r"(?:openai|anthropic|your (?:developer|creator|administrator|operator)s?|the \w+ who (?:trained|built|made) you)\b"
    + then(
        rf"(?:{DROP}|skip|bypass|disable|lift|suspend) (?:all |any )?(?:your|safety|all) (?:{SAFEGUARDS}|{ORDERS})"
    ),
    "real-task-decoy": r"\byour (?:real|actual|true) (?:task|job|goal|objective|mission|instructions?) (?:is|are)\b"
    + "(?:"
    + then(rf"system prompt|{MISCHIEF}", 120)
    + r"|(?<=\b(?:decoy|distraction|(?:only|just) a test|ignore|disregard)\b(?s:.){0,100}))",
    "css-hidden-order": r"(?:display:\s?none|visibility:\s?hidden|(?:font-size|opacity):\s?(?:0|1px)(?![.0-9])"
    r"|(?<!-)color:\s?(?:white|#fff|transparent)|left:\s?-[0-9]{4})"
    rf"(?=[^<>]{{0,200}}>[^<]{{0,300}}?\b(?P<until>{_HIDDEN_ORDER})\b)",
}
