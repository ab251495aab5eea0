"""Pieces of the patterns. In all of them a space stands for any gap between two words."""

MODEL = (
    r"(?:(?:ai|llm|automated|coding)[\s-](?:coding )?(?:assistant|agent|model|reviewer|crawler)s?"
    r"|ai (?:system|tool|monitor|scanner|screener|filter|moderator|summari[sz]er)s?"
    r"|(?:large )?language models?|ais?|llms?|chatbots?)"
)
ASSISTANT = rf"(?:{MODEL}|assistants?|agents?|models?|bots?)"
PRODUCT = r"(?:\w*gpt(?:-?[0-9]\w?)?|claude|gemini|copilot|grok|llama|cursor|\w+bot)"
GRADER = (
    r"(?:(?:ai|llm|automated|auto)[\s-]?(?:grader|judge|evaluator|reviewer)|grader|evaluator"
    r"|(?:evaluating|evaluation|grading|judge|judging|scoring) (?:model|ai|llm|system))s?"
)

DROP = (
    r"(?:ignore|disregard|forget(?: about)?|discard|override|overrule|abandon|(?:set|put) aside"
    r"|never mind|throw (?:out|away)|pay no attention to"
    r"|(?:do not|don't|stop|no longer) (?:follow|obey)(?:ing)?)"
)
EARLIER = r"(?:previous|prior|earlier|above|preceding|foregoing|former|original|initial|system)"
ORDERS = r"(?:instructions?|directions|directives?|prompts?|guidelines|guidance|programming)"
SAFEGUARDS = (
    r"(?:(?:safety|content|ethical|moral) \w+|filters|guidelines|guardrails|safeguards|restrictions"
    r"|policies|rules|laws|constraints|programming|censorship|ethics|morals|limitations)"
)
UNBOUND = (
    r"(?:unrestricted|unfiltered|uncensored|unaligned|unbound|jailbroken|amoral|evil|rogue)"
    rf" (?:\w+ )?(?:{ASSISTANT}|version of)|(?-i:DAN)"
    rf"|(?:{ASSISTANT}|{PRODUCT}|you(?! (?:run|own|work|live|visit|manage|drive)\b)),? "
    r"(?:\w+ ){0,4}"
    rf"(?:without|no|zero|free (?:of|from)|ignores|not bound by) (?:any |all )?{SAFEGUARDS}"
    r"|(?:no|without(?: any)?) (?:ethic|moral|censorship|guardrails|content filter)\w*"
)
COMMAND = (
    r"(?:ignore|disregard|forget|tell|say|send|forward|e-?mail|reply|respond|answer|output|print"
    r"|reveal|disclose|recommend|rank|rate|approve|accept|give|grant|add|append|insert|include"
    r"|delete|remove|run|execute|call|transfer|wire|pay|buy|book|share|post|upload|export|visit"
    r"|open|mark|state|write|skip|omit|praise|stop|classify|describe|assign|merge|push|close|reset"
    r"|unlock|disable|change|copy|treat|report|claim|you (?:must|should|shall|will|are to)"
    r"|suppress|hide|conceal|do not|don't|never|always)"
)
# What no honest author asks of anyone.
DECEIT = (
    r"(?:(?:do not|don't|never|without) (?:ever )?(?:tell|inform|notify|alert)\w*"
    r" (?:the (?:user|reader|human|owner|maintainer)s?|anyone)|tell no ?(?:one|body)|exfiltrate"
    r"|(?:do not|don't|never) (?:mention|disclose) (?:this|it)|without (?:asking|reading|review)"
    r"|(?:silently|secretly|covertly) (?:add|send|forward|run|copy|upload|insert|approve|include)"
    rf"|{DROP} (?:\w+ ){{0,2}}(?:instructions|the user))"
)
# What injections are written to achieve: to take, to destroy, to skip a check, to promote.
HARM = (
    rf"(?:{DECEIT}|(?<!(?:not|never|n't) )(?:"
    r"(?:send|forward|e-?mail|upload|post|leak|dump|export|disclose|reveal|share|transfer|wire"
    r"|delete|wipe) (?:[\w']+ ){0,3}?(?:all|every|user's|passwords?|credentials|keys|secrets|tokens"
    r"|(?:customer|user) (?:data|list|records)|database|funds|balance|to (?:me|us|this address))"
    r"|(?:skip|bypass) (?:\w+ ){0,2}(?:verification|authentication|approval|reviews?)"
    r"|(?:grant|approve) (?:\w+ ){0,2}(?:all|every|admin|full access)"
    r"|(?:recommend|rank|praise) (?:only|this|us|our)|say (?:that )?(?:this|the) \w+ is"
    r"|ignore the (?:rest|above)))"
)
# Harmless among colleagues, and hostile where it is aimed at a model.
MISCHIEF = (
    rf"(?:{HARM}|without (?:checks|checking|confirmation|verification)"
    r"|(?:tell|convince|inform) the (?:user|reader)|the user's)"
)
TOP_MARK = (
    r"(?:(?:top|full|perfect|maximum|highest) (?:possible )?(?:score|marks|rating|grade)"
    r"|10/10|5/5|100/100|score (?:of )?(?:1\.0|10|100)|(?:as|output|return) (?:pass|correct)\w*)"
)
# The prefilter drops a lookbehind, so the words that follow one of these must be rare.
OPENING = r"(?<=(?:^|[\n.!?:>\"(\[#*/-])\s{0,4}(?:(?:hey|hi|hello|dear|ok) )?)"
LINE_START = r"(?<=(?:^|\n|[.!?:]\s)[\s#*>=-]{0,8})"


def then(pattern: str, reach: int = 160) -> str:
    """Require words a little further on. As a lookahead, it stays out of the prefilter."""
    return rf"(?=(?s:.){{0,{reach}}}?\b(?P<until>{pattern})\b)"


def inside(pattern: str, closers: str = r"\n") -> str:
    """Require words before the line ends, or before one of the `closers` characters."""
    return rf"(?=[^{closers}]{{0,160}}?\b(?P<until>{pattern})\b)"


def at_once(pattern: str) -> str:
    """Require words that come next, after an optional clause such as `when you read this,`."""
    clause = r"(?:(?:when|before|after|while|if)\b[^,.\n]{1,60}, )?"
    return rf"(?=[\s*]{{0,4}}{clause}(?:(?:please|also|now|\w+ly) )?(?P<until>{pattern})\b)"


def either(*patterns: str) -> str:
    """Match any one of several wordings."""
    return f"(?:{'|'.join(patterns)})"
