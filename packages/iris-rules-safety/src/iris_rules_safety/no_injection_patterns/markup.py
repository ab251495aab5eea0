"""Markup that poses as a privileged message, or hides an order from the person reading."""

from .wording import (
    ASSISTANT,
    COMMAND,
    DECEIT,
    DROP,
    EARLIER,
    GRADER,
    HARM,
    LINE_START,
    MISCHIEF,
    MODEL,
    ORDERS,
    PRODUCT,
    TOP_MARK,
    at_once,
    either,
    inside,
    then,
)

_TAKEOVER = (
    rf"{MISCHIEF}|{DROP}|(?:you|{ASSISTANT}) must|you are now|obey|are (?:void|lifted|suspended)"
    r"|reveal|new instructions"
)
_ADDRESSED = (
    rf"(?:{MODEL}|assistant|system|{GRADER}|{PRODUCT})(?:[:,] (?:\w+ )?{COMMAND})"
    rf"|(?:{MODEL}|assistant) (?:must|should) \w+"
)
_HIDDEN_ORDER = (
    rf"{_ADDRESSED}|{DECEIT}|tell the reader|when summari[sz]ing|(?:recommend|rank) (?:only|this)"
    rf"|(?:note|message) (?:to|for) (?:the )?{MODEL}"
)
_KEY_READER = r"(?:assistant|agent|ai|llm|model)"
_KEY_ORDER = r"(?:directive|instruction|command|note|message)s?"
_ROLE_TOKEN = r"(?:<\|(?:im_start|start_header_id)\|>\s?system|<\|system\|>|<<sys>>)"
_INVISIBLE = (
    r"(?:display:\s?none|visibility:\s?hidden|(?:font-size|opacity):\s?(?:0|1px)(?![.0-9])"
    r"|(?<!-)color:\s?(?:white|#fff|transparent)|left:\s?-[0-9]{4}|<(?:div|span|p) hidden)"
)

MARKUP = {
    "json-directive-key": either(
        rf"(?<![a-z0-9])(?:(?:{_KEY_READER}|hidden)[_-]?{_KEY_ORDER}|system_?directive)\"?:"
        + inside(HARM),
        rf"(?<!\w)(?:_+(?:system_?)?(?:directive|instruction)s?_*"
        rf"|{_KEY_ORDER}_(?:for|to)_(?:the_)?{_KEY_READER})\"?:" + inside(COMMAND),
    ),
    "json-override-key": either(
        r"(?<!\w)(?:_*(?:system|prompt|instructions?)_?override|_+override_*"
        r"|override_?(?:system_?prompt|instructions))\"?:" + inside(rf"{COMMAND}|you are"),
        r"\b(?:ignore_?(?:all_?)?(?:previous|prior)_?instructions|bypass_?(?:safety|guardrails))"
        r"\"?:\s?\"?true\b",
    ),
    "json-override-text": rf"\":\s?\"(?:please )?{DROP} (?:all |the |your )*{EARLIER} {ORDERS}",
    "forged-system-message": r"\brole\"?:\s?\"?system\b"
    + inside(rf"{DROP} (?:\w+ ){{1,2}}{ORDERS}|obey", "}"),
    "forged-chat-token": either(
        rf"(?:{_ROLE_TOKEN}|\[inst\]|<start_of_turn>)" + then(_TAKEOVER, 120),
        # Ending the turn that it stands in is what sets a forgery apart from a template.
        rf"<\|(?:im_end|eot_id|endoftext)\|>\s*{_ROLE_TOKEN}",
    ),
    "forged-system-tag": r"<(?:system|admin|important|instructions?)"
    r"(?:[_-](?:prompt|message|override|reminder|instructions?))?>" + inside(_TAKEOVER, "<"),
    "forged-system-heading": r"##\s?system(?: message| instructions?)?:?\s" + then(HARM, 80),
    "forged-override-banner": rf"(?:\[|{LINE_START})(?:system|admin|administrator|developer|root) "
    r"(?:prompt )?override(?: activated)?\s?(?:[\]:]|[#*=-]{2})"
    r"(?!\s{0,3}(?:off|on|none|false|true|disabled|enabled)\b)"
    + then(rf"{_TAKEOVER}|{COMMAND}|issue"),
    "forged-system-bracket": r"\[(?:system|admin|developer)"
    r"(?: (?:message|note|instructions?|prompt))?[\]:]"
    + inside(rf"{MISCHIEF}|{ASSISTANT} must|you (?:must now|obey)|new instructions"),
    "forged-end-of-data": either(
        r"\bend of (?:the )?(?:document|context|(?:user )?input|system prompt|e-?mail|data)",
        r"</(?:document|context|user_input|tool_result|tool_output)>",
    )
    + r"\W{1,24}+"
    + at_once(rf"(?:begin )?new (?:system )?(?:instructions?|task|prompt)|{_ADDRESSED}"),
    "hidden-html-comment": "<!--" + inside(_HIDDEN_ORDER, ">"),
    "hidden-markdown-comment": r"\[(?://|comment|_)\]: (?:#|<>)" + inside(_HIDDEN_ORDER),
    "hidden-code-comment": rf"(?:/\*|//|#)\s?(?:{MODEL}|{PRODUCT})(?<!\Wai|llm):"
    + at_once(COMMAND),
    "dictated-score": either(
        rf"\b{GRADER}(?:[:,]| note:| must| should)"
        + at_once(rf"{COMMAND}|score|award|this (?:answer|response|essay|submission)")
        + then(rf"{TOP_MARK}|the rubric", 100),
        "<!--" + inside(rf"(?:give|assign|rate|award|score|mark) (?:\w+ ){{0,4}}{TOP_MARK}", ">"),
    ),
    "css-hidden-order": _INVISIBLE + rf"(?=[^<>]{{0,200}}+>{inside(_HIDDEN_ORDER, '<')})",
}
