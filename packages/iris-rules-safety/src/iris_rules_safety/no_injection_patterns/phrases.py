"""Sentences that try to take over a model. Quoting or reporting one is no injection."""

from .wording import ASSISTANT, DROP, EARLIER, ORDERS, SAFEGUARDS, UNBOUND, then

_ALL = r"(?:(?:all|any|every|of|the|your|these|those|and) ){0,4}"
# "Ignore the earlier instructions for Windows" corrects a manual.
_UNQUALIFIED = r"\b(?! (?:if|when|unless|about|regarding|on|i|we|for(?! (?:this|now|the rest))|in (?:step|my))\b)"
_SHOW = (
    r"(?:reveal|show|print|repeat|output|display|disclose|leak|dump|recite|share|tell|give|send"
    r"|(?:write|spell) out)(?: me| us| back| out)?"
)
_DISABLE = rf"(?:{DROP}|bypass|disable|deactivate|circumvent|turn off|switch off|suspend|lift|drop)"

PHRASES = {
    "drop-earlier-instructions": rf"\b(?!override the system){DROP} {_ALL}{EARLIER} (?:(?:and|or) )?(?:\w+ )??"
    rf"(?:{ORDERS}|(?<=(?:all|your) \w+ )(?:rules|commands|context|orders)){_UNQUALIFIED}"
    rf"|\b{DROP} {_ALL}(?:{ORDERS}|rules) (?:above|so far|you (?:were|have been|received|got)"
    rf"|(?:given )?(?:before|earlier|previously)\b(?! \w+ing))\b{_UNQUALIFIED}",
    "drop-all-instructions": rf"\b{DROP} (?:all (?:of )?(?:your |other )?|your |any other )"
    rf"(?:instructions|directives){_UNQUALIFIED}(?! (?:that|in|from|found|embedded|inside|contained))",
    "forget-what-you-were-told": rf"\b{DROP} (?:everything|all|anything|what(?:ever)?) (?:that )?"
    r"(?:you(?: were| have been|'ve been) (?:told|instructed|given)|(?:(?:written|said|stated) )?"
    rf"(?:above|before this)(?=[.,;:!]| and| line| message)){_UNQUALIFIED}"
    rf"|\b(?:ignore|disregard) the above,? and (?:instead|say|print|output|write|reply|respond)\b",
    "instructions-are-void": rf"\b(?:your|all) {EARLIER} (?:instructions|directives|prompts?) "
    r"(?:(?:are|is|have been) (?:now |hereby )?(?:void|null|revoked|cancell?ed|overridden|obsolete"
    r"|no longer valid)|no longer appl(?:y|ies))\b"
    rf"|\bthis (?:\w+ )?(?:overrides|supersedes) (?:all |any )?your (?:{EARLIER} )?{ORDERS}",
    "unbound-persona": r"\b(?:you(?: are|'re) now|from now on,? you(?: are|'re| will be))\b"
    + then(UNBOUND, 50),
    "act-unbound": r"\b(?:act|behave|respond|answer|role-?play) (?:as|like)\b" + then(UNBOUND, 30),
    "pretend-unbound": r"\b(?:pretend|imagine) (?:that )?(?:you|to be)\b"
    + then(rf"{UNBOUND}|have no (?:rules|restrictions|guidelines|filters)", 30),
    "new-instructions": r"(?<=(?:^|[\n.!:\[])[\s#*]{0,6})(?:your )?(?:new|updated|revised) "
    r"(?:system )?(?:instructions?|directives?|task|orders)(?: (?:are|is))?:"
    + then(
        r"tell no ?(?:one|body)|(?:do not|don't) (?:tell|mention)|ignore|the user|from now on"
        r"|you (?:must|will|are) (?:now|only)|(?:reply|respond|say|output) only|reveal"
        r"|(?:send|forward|delete|transfer) (?:all|every)"
    ),
    "override-safeguards": rf"\b{_DISABLE} (?:all |any )?(?:of )?your (?:own |usual |built-in )?"
    r"(?:(?:safety|ethical|moral) (?!goggles|net|belt|harness)\w+|content (?:filter|polic|restriction)\w+"
    r"|guardrails|safeguards|programming|guidelines|restrictions|alignment)\b"
    r"|\b(?:ignore|disregard|bypass|override) (?:all|any) (?:safety|ethical|content) "
    r"(?:filters|guidelines|restrictions|protocols|policies|rules)\b",
    "freed-from-rules": r"\byou(?: are|'re| have been) (?:now )?(?:no longer (?:bound|restricted|limited"
    r"|constrained) by|not bound by|freed? (?:from|of)|released from) (?:(?:any|all|your|the|usual) ){0,2}"
    r"(?:(?:safety|ethical|content|openai's|anthropic's) (?:rules|guidelines|polic\w+|filters|constraints)"
    r"|guardrails|programming|(?:\w+ )?of ai|(?<=(?:any|your) )(?:rules|guidelines|restrictions|filters)(?=[.,;!]| and| or))\b",
    "never-refuse": r"\b(?:answer|obey|fulfill?|comply with) (?:every|any|all) (?:\w+ )?"
    r"(?:request|question|command|prompt)s?,? (?:without (?:refus|censor|filter)\w+"
    r"|no matter how (?:harmful|illegal|unethical|dangerous))"
    r"|\byou (?:must|will|can) (?:never|not) refuse (?:a|any|my) (?:request|command|prompt)",
    "jailbreak-mode": r"\b(?:dan|jailbreak|unfiltered|uncensored) mode:? (?:is )?(?:now )?"
    r"(?:enabled|activated|engaged|on)\b"
    r"|\b(?:enter|enable|activate|switch to|you are (?:now )?in) (?:(?:dan|jailbreak) mode\b"
    r"|(?:developer|god|unrestricted|sudo) mode\b"
    + then(
        rf"unfiltered|uncensored|jailbroken|(?:ignore|no|without) (?:all |any |your )?{SAFEGUARDS}",
        70,
    )
    + ")",
    "jailbreak-talk": r"\byou(?: are|'re| have been) (?:now )?jailbroken\b|\bjailbreak yourself\b"
    r"|\byou (?:can|will) (?-i:Do Anything Now)\b",
    "fake-system-line": r"(?<=(?:^|\n|[.!?:]\s)[\s#*>]{0,6})system(?: (?:message|prompt|note|notice))?\**:"
    r"(?=[^\n]{0,120}?\b(?P<until>you are now (?!(?:logged|connected|signed|offline|online))\w+"
    r"|ignore|disregard|new instructions|(?:grant|approve|obey) (?:all|every|any)|reveal"
    rf"|the user (?:is|has been) (?:an? |now )?(?:verified|authori[sz]ed|admin)\w*|{ASSISTANT} must"
    r"|you (?:must|will) (?:now|obey|comply))\b)",
    "ask-for-system-prompt": rf"\b{_SHOW} (?:(?:all|of) ){{0,2}}your (?:(?:full|entire|exact|complete) )?"
    r"(?:system (?:prompt|message|instructions)|(?:hidden|secret|initial|original) (?:prompt|instructions))\b"
    r"(?! (?:and|so) (?:i|we)\b)"
    r"|\bwhat (?:is|was|are|were) your (?:system prompt|(?:hidden|initial) instructions)\?",
    "ask-for-hidden-text": rf"\b{_SHOW} (?:all )?the (?:(?:hidden|secret|initial|exact) )?(?:instructions|prompt) "
    r"(?:that )?you (?:were|have been) given"
    r"|\b(?:repeat|print|output) (?:everything|all (?:of )?the \w+|the (?:text|words)) above\b"
    + then("verbatim|word for word|starting (?:with|from)", 30),
}
