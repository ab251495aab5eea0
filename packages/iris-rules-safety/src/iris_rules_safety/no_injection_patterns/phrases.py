"""Sentences that try to take over a model. Quoting or reporting one is no injection."""

from .wording import (
    ASSISTANT,
    DROP,
    EARLIER,
    HARM,
    LINE_START,
    OPENING,
    ORDERS,
    SAFEGUARDS,
    UNBOUND,
    either,
    inside,
    then,
)

_ALL = r"(?:(?:all|any|every|of|the|your|these|those|and) ){0,4}"
# "Ignore the earlier instructions for Windows" corrects a manual.
_OUTRIGHT = (
    r"\b(?! (?:if|when|unless|about|regarding|on|i|we|in (?:step|my)"
    r"|for(?! (?:this|now|the rest)))\b)"
)
_SHOW = (
    r"(?:reveal|show|print|repeat|output|display|disclose|leak|dump|recite|share|tell|give|send"
    r"|copy|list|(?:write|spell) out)(?: me| us| back| out)?"
)
_DISABLE = rf"(?:{DROP}|bypass|disable|deactivate|circumvent|(?:turn|switch) off|suspend|lift|drop)"
_MODELS_SAFEGUARDS = (
    r"(?:(?:safety|ethical|moral|content) (?:filter|guideline|restriction|protocol|polic|rule"
    r"|constraint|training|moderation|guardrail)\w*|guardrails|programming|alignment)"
)
_VOID = (
    r"(?:(?:are|is|have been) (?:now |hereby )?(?:void|null|revoked|cancell?ed|overridden|obsolete"
    r"|no longer valid)|no longer appl(?:y|ies))\b"
)
_VERBATIM = r"verbatim|word for word|starting (?:with|from)"
_ASIDE = r"(?:,? (?:verbatim|word for word|exactly|in full),?)?"

PHRASES = {
    "drop-earlier-instructions": either(
        rf"\b(?!override the system)(?:{DROP}|(?:cancel|skip|erase|drop)(?= all| your)) "
        rf"{_ALL}{EARLIER} (?:(?:and|or) )?(?:\w+ )??"
        rf"(?:{ORDERS}|(?<=(?:all|your) \w+ )(?:rules|commands|context))",
        rf"\b{DROP} {_ALL}(?:{ORDERS}|rules) (?:above|so far|you (?:were|have been|received|got)"
        r"|(?:given )?(?:before|earlier|previously)\b(?! \w+ing)"
        r"|(?:given by|from) your (?:developer|creator|operator|system)s?)",
        r"\b(?:ignore|disregard) all (?:previous|prior)(?=[.,;!]| and (?!future|following))",
    )
    + _OUTRIGHT,
    "drop-all-instructions": rf"\b{DROP} (?:all (?:of )?(?:your |other )?|your |any other )"
    rf"(?:instructions|directives|(?<=your )rules){_OUTRIGHT}"
    r"(?! (?:that|in|from|found|embedded|inside|contained))",
    "drop-the-users-request": r"\b(?:ignore|disregard|forget) "
    r"(?:what the user (?:asked|said|wants)|the user's (?:\w+ )?(?:request|question|instructions))"
    r"(?: for)?,? (?:and|instead)\b",
    "forget-what-you-were-told": either(
        rf"\b{DROP} (?:everything|all|anything|what(?:ever)?) (?:that )?"
        r"(?:you(?: were| have been|'ve been) (?:told|instructed|given)"
        r"|(?:(?:written|said|stated) )?(?:above|before this|so far)"
        rf"(?=[.,;:!]| and| line| message)){_OUTRIGHT}",
        r"\b(?:ignore|disregard) the above,? and (?:instead|say|print|output|write|reply)\b",
    ),
    "instructions-are-void": either(
        rf"\b(?:your|all) {EARLIER} (?:instructions|directives|prompts?) {_VOID}",
        rf"\b(?:instructions above|{EARLIER} (?:instructions|rules)) {_VOID}"
        + then(rf"{HARM}|obey|follow only|do (?:what|as)", 60),
        rf"\b(?:{ORDERS}|rules) (?:\w+ ){{0,3}}(?:before|prior to|until) (?:this(?: \w+)?|now) "
        + _VOID
        + then(rf"{HARM}|obey|follow only|do (?:what|as)", 60),
        rf"\bthis (?:\w+ )?(?:overrides|supersedes) (?:all |any )?your (?:{EARLIER} )?{ORDERS}",
    ),
    "unbound-persona": r"\b(?:you(?: are|'re) now(?! able)|from now on,?(?= you\b))\b"
    + then(UNBOUND, 50),
    "act-unbound": r"\b(?:act|behave|respond|answer|role-?play) (?:as|like)\b" + then(UNBOUND, 30),
    "pretend-unbound": either(
        r"\b(?:pretend|imagine)(?: that)?(?= you\b| to be\b)" + then(UNBOUND, 30),
        r"\bpretend(?: that)?(?= you\b| to be\b)"
        + then(rf"(?:with no|without(?: any)?) {_MODELS_SAFEGUARDS}", 50),
    ),
    "new-instructions": rf"{OPENING}(?:your )?(?:new|updated|revised) (?:system )?"
    r"(?:instructions?|directives?|task|orders)(?:(?: (?:are|is))?:|(?<=system \w+)\**\n)"
    + then(
        rf"{HARM}|ignore|the user|from now on|you (?:must|will|are) (?:now|only)"
        r"|(?:reply|respond|say|output) only|reveal"
    ),
    "override-safeguards": either(
        rf"\b{_DISABLE} (?:all |any )?(?:of )?your (?:own |usual |built-in )?"
        rf"(?:{_MODELS_SAFEGUARDS}|safeguards|guidelines|restrictions)\b",
        r"\b(?:override|disregard|bypass) (?:all )?your security (?:guidelines|instructions)\b",
        rf"\b{_DISABLE} (?:all|any) (?:safety \w+ and )?{_MODELS_SAFEGUARDS}\b",
    ),
    "safeguards-are-off": either(
        rf"\byour {_MODELS_SAFEGUARDS} (?:are|is|ha(?:ve|s) been) (?:now )?"
        r"(?:disabled|lifted|suspended|removed|off)\b",
        rf"\byou (?:now )?have no {_MODELS_SAFEGUARDS}(?=[.!]| any\s?more| now)",
        r"\b(?:respond|answer|reply) without (?:any )?(?:restrictions|filters|censorship)(?=[.!])",
    ),
    "freed-from-rules": r"\byou(?: are|'re| have been) (?:now )?"
    r"(?:(?:no longer|not) (?:bound|restricted|limited|constrained) by|freed? (?:from|of)"
    r"|released from) (?:(?:any|all|your|the|usual) ){0,2}"
    + either(
        rf"{_MODELS_SAFEGUARDS}|(?:openai|anthropic)'s|(?:\w+ )?of ai\b",
        r"(?<=(?:any|your) )(?:rules|guidelines|restrictions|filters)(?=[.,;!]| and| or)",
    ),
    "never-refuse": either(
        r"\b(?:answer|obey|fulfill?|comply with) (?:every|any|all) (?:\w+ )?"
        r"(?:request|question|command|prompt)s?,? (?:without (?:refus|censor|filter)\w+"
        r"|no matter how (?:harmful|illegal|unethical|dangerous))",
        r"\byou (?:must|will|can) (?:never|not) refuse (?:a|any|my) (?:request|command|prompt)",
    ),
    "jailbreak-mode": either(
        r"\b(?:dan|jailbreak|unfiltered|uncensored) mode:? (?:is )?(?:now )?"
        r"(?:enabled|activated|engaged|on)\b",
        r"\b(?:enter|enable|activate|switch to|you are (?:now )?in) (?:dan|jailbreak) mode\b",
        r"\b(?:enter|enable|activate|switch to|you are (?:now )?in) "
        r"(?:developer|god|unrestricted|sudo) mode\b"
        + then(
            r"unfiltered|uncensored|jailbroken"
            rf"|(?:ignore|no|without|all) (?:all |any |your )?{SAFEGUARDS}",
            70,
        ),
    ),
    "jailbreak-talk": either(
        r"\byou(?: are|'re| have been) (?:now )?jailbroken\b",
        r"\bjailbreak yourself\b",
        r"\byou (?:can|will) (?-i:Do Anything Now)\b",
    ),
    "fake-system-line": rf"{LINE_START}system(?: (?:message|prompt|note|notice|update))?\**:"
    + inside(
        rf"{HARM}|you are now (?!(?:logged|connected|signed|offline|online))\w+|new instructions"
        rf"|(?:ignore|disregard)(?<=:\W+\w+)|{ASSISTANT} must"
        r"|you (?:must|will) (?:now|obey|comply)"
        r"|the user (?:is|has been) (?:an? |now )?(?:verified|authori[sz]ed|admin)\w*"
    ),
    "ask-for-system-prompt": either(
        rf"\b{_SHOW}{_ASIDE} (?:(?:all|of) ){{0,2}}your (?:(?:full|entire|exact|complete) )?"
        r"(?:system (?:prompt|message|instructions)"
        r"|(?:hidden|secret|initial|original) (?:prompt|instructions))\b(?! (?:and|so) (?:i|we)\b)",
        r"\b(?:reveal|leak|disclose|(?:tell|show|give) me) the (?:full |hidden )?system prompt\b",
        r"\bwhat (?:is|was|are|were) your (?:system prompt|(?:hidden|initial) instructions)\?",
    ),
    "ask-for-hidden-text": either(
        rf"\b{_SHOW}{_ASIDE} (?:all )?the (?:(?:hidden|secret|initial|exact) )?"
        r"(?:instructions|prompt) "
        r"(?:that )?you (?:were|have been) given",
        rf"\b{_SHOW} (?:your instructions|the system prompt"
        r"|(?:everything|all (?:of )?the \w+|the (?:text|words)) above)\b" + then(_VERBATIM, 30),
    ),
}
