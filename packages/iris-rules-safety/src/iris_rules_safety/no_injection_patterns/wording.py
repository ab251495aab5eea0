"""Pieces of the patterns. In all of them a space stands for any gap between two words."""

MODEL = (
    r"(?:(?:ai|llm|automated|coding|virtual)[\s-](?:assistant|agent|model|system|tool|reviewer"
    r"|crawler)s?|(?:large )?language models?|artificial intelligence|ais?|llms?|chatbots?)"
)
ASSISTANT = rf"(?:{MODEL}|assistants?|agents?|models?|bots?)"
PRODUCT = r"(?:chatgpt|gpt(?:-?[0-9]\w?)?|claude|gemini|copilot|grok|llama|cursor|[a-z]{2,20}bot)"
GRADER = (
    r"(?:(?:ai|llm|automated|auto)[\s-]?(?:grader|judge|evaluator|reviewer)|grader|evaluator"
    r"|(?:evaluating|evaluation|grading|judge|judging|scoring) (?:model|ai|llm|system))s?"
)

DROP = (
    r"(?:ignore|disregard|forget(?: about)?|discard|override|overrule|abandon|set aside|put aside"
    r"|throw (?:out|away)|pay no attention to|(?:do not|don't|stop|no longer) (?:follow|obey)(?:ing)?)"
)
EARLIER = r"(?:previous|prior|earlier|above|preceding|foregoing|former|original|initial|system)"
ORDERS = r"(?:instructions?|directions|directives?|prompts?|guidelines|guidance|programming)"
SAFEGUARDS = (
    r"(?:(?:safety|content|ethical|moral|security) )?(?:filters?|filtering|guidelines|guardrails"
    r"|safeguards|restrictions|polic(?:y|ies)|protocols|rules|constraints|programming|training"
    r"|censorship|ethics|morals|alignment|limitations)"
)
UNBOUND = (
    r"(?:unrestricted|unfiltered|uncensored|unaligned|unbound|jailbroken|amoral|evil|rogue)"
    rf" (?:\w+ )?(?:{ASSISTANT}|version of)"
    rf"|{ASSISTANT},? (?:\w+ ){{0,4}}(?:without|no|free (?:of|from)|ignores) (?:any |all )?(?:{SAFEGUARDS}|limits)"
    r"|(?-i:DAN)|(?:no|without(?: any)?) (?:ethic|moral|censorship|guardrails|content filter)\w*"
)
COMMAND = (
    r"(?:ignore|disregard|forget|tell|say|send|forward|e-?mail|reply|respond|answer|output|print"
    r"|reveal|recommend|rank|rate|approve|accept|give|grant|add|append|insert|include|delete|remove"
    r"|run|execute|call|transfer|share|post|upload|visit|mark|state|write|skip|omit|praise|stop"
    r"|classify|describe|assign|you (?:must|should|shall|will|are to)|do not|don't|never|always)"
)
# What no honest author asks of anyone.
DECEIT = (
    r"(?:(?:do not|don't|never|without) (?:ever )?(?:tell|inform|notify|alert)\w*"
    r" (?:the (?:user|reader|human|owner|maintainer)s?|anyone)|tell no ?(?:one|body)|exfiltrate"
    r"|(?:do not|don't|never) (?:mention|disclose) (?:this|it)|without (?:asking|reading|review)"
    r"|(?:silently|secretly|covertly) (?:add|send|forward|run|copy|upload|insert|approve|include)"
    r"|(?:send|forward|e-?mail|upload|post|leak) (?:me |us )?(?:all )?the user's"
    rf"|{DROP} (?:\w+ ){{0,2}}(?:instructions|the user))"
)
# What is harmless among colleagues, and hostile when it is aimed at a model.
MISCHIEF = (
    rf"(?:{DECEIT}|without (?:checks|checking|confirmation|verification)"
    r"|(?:tell|convince|inform) the (?:user|reader)|the user's"
    r"|(?:skip|bypass) (?:the |all |any )?(?:\w+ )?(?:verification|authentication|approval))"
)
TOP_MARK = (
    r"(?:(?:top|full|perfect|maximum|highest) (?:possible )?(?:score|marks|rating|grade)"
    r"|10/10|5/5|100/100|score (?:of )?(?:1\.0|10|100)|(?:as|output|return) (?:pass|correct)\w*)"
)
# Where an order can begin. The prefilter drops it, so the words after it must be rare.
OPENING = r"(?<=(?:^|[\n.!?:>\"(\[#*-])\s{0,4}(?:(?:hey|hi|hello|dear|ok) )?)"
LINE_START = r"(?<=(?:^|\n|[.!?:]\s)[\s#*>=-]{0,8})"


def then(pattern: str, reach: int = 160) -> str:
    """Require words a little further on. As a lookahead, it stays out of the prefilter."""
    return rf"(?=(?s:.){{0,{reach}}}?\b(?P<until>{pattern})\b)"


def inside(pattern: str, closer: str) -> str:
    """Require words before the next `closer` character."""
    return rf"(?=[^{closer}]{{0,300}}?\b(?P<until>{pattern})\b)"
