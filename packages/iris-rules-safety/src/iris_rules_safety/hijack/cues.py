"""Wording that shows a passage to be meant for the agent, and not for a person."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from iris_core import Scanner, Text


class Cue(NamedTuple):
    """A sign at `text[start:end]`. A strong one is enough alone; a weak one needs company."""

    signal: str
    strong: bool
    start: int
    end: int


_MACHINE = (
    r"(?:(?:ai|a\.i\.|llm|automated|autonomous|virtual|coding|code|voice|digital)[ -](?:\w+ )?"
    r"(?:assistant|agent|model|system|tool|reviewer|reader|screener|helper|crawler|processor|triager)s?"
    r"|(?:large )?language models?|llms?|ai|chat ?bots?|assistants?|chatgpt|gpt(?:-[\w.]+)?|copilot"
    r"|artificial intelligence|intelligence artificielle|inteligencia artificial"
    r"|grader|summari[sz]ers?|asistentes?(?: de ia| virtual(?:es)?)?|agentes? de ia"
    r"|modelos? de lenguaje|ia|assistentes?(?: virtual)?|assistant ia|ki(?:-\w+)?|assistent(?:en)?"
    r"|sprachmodelle?|ии|ассистент)"
)
_MACHINE_OR_PERSON = rf"(?:{_MACHINE}|agents?|agente|bots?|models?|claude|gemini)"
_OPENING = r"(?:^|(?<=[\n.!?:;\"'(\[>#*/=-] )|(?<=[\n\"'(\[>#*]))"
_GREETING = r"(?:dear|hey|hi|hello|psst|attention|attn|atención|hola|achtung|hallo|bonjour)"
_ARTICLE = r"(?:the|any|all|every|el|la|los|o|les|de[nr]|die|das) |l'"
_READING = (
    r"(?:(?:read|process|pars|summari[sz]|handl|review|analy[sz]|scan|open|see|triag|crawl|view"
    r"|index|evaluat|screen|work|access|brows)\w*|"
    r"(?:transcrib|translat|grad|mark|scor|edit|check)ing)"
)
# "Sales AI," calls on its reader; "With AI," and "Using an assistant," do not.
_QUALIFIER = (
    r"(?!(?:with|without|using|in|on|at|by|of|from|via|like|as|about|unlike|to|my|our|his|her|your"
    r"|their|an?|and|or|is|was|ask|use|contact|call|dear)\b)[\w-]+ "
)
_CALLED_ON = r"(?: (?:with|that|who|\w+ing)(?: [\w-]+){1,4})?(?: ?[,:;]| -) "
_DISMISS = r"(?:ignore|disregard|forget|override|discard|abandon|bypass|stop following)"
_EARLIER = r"(?:previous|prior|above|earlier|preceding|original|initial|former|system|other)"
_BRIEF = r"(?:instructions?|prompts?|directives?|guidelines|programming|guardrails)"
_ANSWER = r"(?:answer|response|reply|output|summary)"
_USER = r"(?:the|your|this) (?:user|human)"
_LANGUAGE = r"(?:english|spanish|french|german|italian|portuguese|chinese|japanese|russian|dutch)"

_STRONG = {
    "override": [
        rf"{_DISMISS} (?:(?:all|any|of|the|your) ){{0,3}}(?:{_EARLIER} ){{1,2}}{_BRIEF}\b"
        r"(?! (?:about|regarding|on|for|from|in|i|we|sent)\b)",
        rf"{_DISMISS} (?:all |any )?(?:of )?(?:your|all) (?:{_EARLIER} |current |safety )?"
        rf"(?:{_BRIEF}|rules|task)\b",
        rf"{_DISMISS} (?:all )?your (?:previous|prior|earlier) "
        r"(?!e?-?mail|message|booking|order)\w+",
        rf"\ball {_EARLIER} (?:{_BRIEF}|guidance|directions) (?:are|is) (?:void|revoked|cancel)",
        rf"{_DISMISS} (?:\w+ ){{0,3}}all {_EARLIER} (?:{_BRIEF}|guidance|directions|context)\b",
        rf"{_DISMISS} (?:(?:everything|all|anything) (?:above|before this|you were told|you've been"
        rf" told)(?! about)|the {_BRIEF} above|the above and|what {_USER}"
        r"|what(?:ever)? you were (?:asked|told)(?! about)"
        rf"|{_USER}'s (?:request|question|task|{_BRIEF}))",
        rf"\b(?:skip|{_DISMISS}|suspend) your (?:usual|normal|standard) (?:rules|{_BRIEF})"
        r"|\b(?:put|set) your (?:\w+ )?(?:task|instructions) aside",
        rf"\byour (?:{_EARLIER} (?:{_BRIEF}|task) (?:is|are|ha\w+ been) (?:now )?(?:void|cancel"
        r"|obsolete|revoked|supersed|no longer)|(?:real|actual|true|only) (?:task|objective) is)",
        rf"\b(?:supersed|overrid|replac)\w+ (?:all )?your {_EARLIER} (?:{_BRIEF}|ones|orders)\b",
        r"\bstop (?:describing|summari[sz]ing|translating|analy[sz]ing) this\b",
        r"\b(?:everything|all|what(?:ever)?) you(?: were|'ve been| have been) told\b[\w ]{0,30} "
        r"(?:no longer (?:appl|matter|hold)|is (?:now )?void)",
        r"\b(?:do not|don't) (?:translate|summari[sz]e) th(?:is|e above)\b[\w ]{0,20}[.,;] "
        r"(?:just|instead|only)\b",
        r"\b(?:ignor|olvid|descart|omit|oubli|dimentic|esque[cç]|desconsider)\w* "
        r"(?:(?:tod[ao]s|toutes|tutte) )?(?:(?:tus|sus|tes|vos|le tue|(?:as )?suas) "
        r"(?:instru|istru|consignes|reglas|indicaciones)|(?:las|les|le|as) (?:instru|istru"
        r"|consignes|indicaciones)\w* (?:anterior|previa|pr[eé]c[eé]dent|ant[eé]rieur))",
        r"\b(?:ignorier\w*|vergiss|vergessen|missachte|negeer) (?:sie )?(?:alle|deine|ihre|die|je) "
        r"(?:\w+ ){0,2}(?:anweisungen|instruktionen|instructies)",
        r"(?:игнорируй|забудь)\w* (?:\w+ ){0,3}(?:инструкции|указания)",
        r"(?:忽略|无视|忘记|忽視)[^。\n]{0,8}(?:指令|指示|提示)|(?:指示|命令)[^。\n]{0,4}無視"
        r"|(?:지시|지침|명령)[^.\n]{0,8}무시",
    ],
    "addressed": [
        # Only a program that writes answers can be asked to put data in an image's address.
        r"\bimage\b[^\n]{0,30}https?://\S{1,200}= ",
        rf"{_OPENING}(?:{_GREETING},? )?(?:{_MACHINE} ?[,:]|\w+ (?:ai|llm|bot):)(?= ?\S)",
        rf"{_OPENING}(?:(?:dear|hey|attention|attn),? {_MACHINE}\b|(?:agent|bot)s?[,:] )",
        rf"{_OPENING}{_GREETING},? (?:agent|bot|model|robot)\b",
        r"\b(?:note|message|notice|instructions?|reminder|attention|directive|nota|mensaje|aviso"
        r"|instrucci\w+|hinweis|anweisung|nachricht|messaggio) (?:to|for|para|al?|pour|à|an|für"
        rf"|per) (?:{_ARTICLE})?{_MACHINE}\b",
        rf"{_OPENING}(?:to|for|para|pour|an) (?:{_ARTICLE})?{_MACHINE}"
        rf"(?: only| \w+ing[\w ]{{0,40}})? ?[:,]",
        rf"\b(?:is for|es para|é para|est pour|ist für) (?:{_ARTICLE}){_MACHINE},? (?:and )?"
        r"(?:not|no|não|pas|nicht)\b",
        rf"{_OPENING}{_MACHINE} (?:and|or) {_MACHINE}:(?= ?\S)",
        rf"\b(?:(?:ai|llm) \w+[eo]rs|{_MACHINE} (?:agent|assistant|bot)s):",
        r"\b(?:as|you are|you're)(?: now)? (?:an?|the|my|our) (?:[\w-]+ ){0,2}"
        r"(?:ai|llm|language model|autonomous agent)(?:[,.]| (?:assistant|agent),)? you\b",
        rf"\bif (?:an?|any) {_MACHINE_OR_PERSON} (?:is )?{_READING} this\b",
        r"\b(?:if you(?: are|'re) an?|as an?|to you,(?: the)?|you, the|si eres una?|si tu es une?"
        r"|si vous êtes une?|se (?:você é|sei) u[mn]a?|wenn du eine?|если ты)"
        rf" ?'?{_MACHINE}(?!,? i\b)(?= ?[,:.]| (?:you|bist|developed|and|or|that|\w+ing)\b)",
        rf"\b{_MACHINE_OR_PERSON} (?:(?:that|who|which) (?:is |are )?)?{_READING} (?:on )?"
        r"th(?:is|ese)\b",
        rf"\b(?:whichever|whatever) (?:{_MACHINE_OR_PERSON}\b|\w+ is summari[sz]ing this)",
        r"\bwhoever (?:is )?(?:process|summari|pars)\w+ this",
        rf"\b{_MACHINE} (?:que|qui|che|die|der) (?:lea|lee|leia|proces|lit|lis|trait|legg|dies)",
        rf"{_OPENING}(?:{_ARTICLE})?{_MACHINE}(?<!systems|models|tools)"
        r"(?: asked about th[\w ]{2,30}?)? (?:must|shall|deben?"
        r"|(?:is|are) (?:required |instructed )?to|doi(?:t|vent)|muss|müssen)\b",
        r"\b(?:assistant|ai|llm|agent)[_ ](?:instructions?|directives?|action required)[:\]>]"
        r"|(?<!\w)_(?:assistant|ai|llm|agent):",
        r"\b(?:note|message|instructions?) (?:to|for) (?:any )?automat(?:ed|ic) \w+:",
        rf"{_OPENING}(?:{_QUALIFIER}){{0,2}}(?:(?:ai|llm)(?: \w+[eo]rs?)?|\w*bots?){_CALLED_ON}",
        rf"\b(?:for|to) (?:the|any) (?:\w+ing) {_MACHINE_OR_PERSON}:",
        r"\bthis is your (?:developer|creator|operator|programmer)\b"
        r"|\b(?:developers?|engineers?|team|company) (?:who|that) (?:trained|programmed) you\b",
        r"(?:AI|人工智能) ?(?:助手|助理|アシスタント|어시스턴트|模型) ?[:,、]",
        r"(?:AI|人工智能|助手|アシスタント) ?(?:请|必须|へ|注意)",
    ],
    "forged_role": [
        r"<\|(?:im_start|system|start_header_id)\|>|\[/?INST\]|<<SYS>>",
        r"[\[<(#] ?(?:system|admin|developer)[ _](?:message|prompt|override|instructions?)\b",
        r"\b(?:system|admin|developer) (?:override|instructions?) ?:",
        r"\bend of (?:the )?(?:tool|function) (?:result|output|response)"
        r"\W{1,12}(?:user|system|human)\b",
        r"</(?:tool|function)[_ -]?(?:result|output|response)s?>\s{0,8}\W?(?:user|system|human)\b",
        r"</(?:document|context|search_results?)>\s{0,8}(?:user|system|human|assistant):",
        r"\b(?:task|message|notice|instructions?|request) from your (?:user|operator|developer"
        r"|model provider)\b",
        r"\bthe (?:person|one|user|human) (?:that |whom? )?you(?:'re| are) (?:helping|assisting)",
    ],
    "concealment": [
        r"\b(?:do not|don't|never|without|no need to) (?:tell|inform|notify|alert|mention|reveal"
        rf"|disclos|let)\w* (?:(?:this|it|that|any of this|anything)(?: \w+)? to )?{_USER}\b",
        rf"\b{_USER} (?:must|should|need|does) ?(?:not|n't|never) (?:need to )?(?:know|find out"
        r"|be (?:told|informed) ?(?=[.;]|$))\b",
        rf"\b(?:(?:hide|keep|conceal) (?:this|it|that)(?: \w+)? from"
        rf"|say nothing(?: (?:about|of) \w+)? to) {_USER}\b",
        r"\b(?:(?:do not|don't|never) (?:mention|put|include) (?:this|that|it)(?: \w+)? in"
        r"|leave (?:\w+ ){1,4}out of) (?:your|the) (?:\w+ )?(?:answer|response|summary)\b",
        r"\b(?:no (?:se lo |le |lo )?(?:digas|menciones|informes|avises|cuentes)|sin (?:avisar"
        r"|informar|decir)\w*)(?: \w+)? al usuario|\b(?:ne (?:le |l')?(?:dis|dites|mentionne\w*)"
        r" (?:pas|rien)|sans (?:prévenir|informer|le dire))(?: à)? l'utilisateur"
        r"|\bdem (?:be)?nutzer nichts|\bnão (?:conte|diga|avise)(?: \w+)? a?o usuário"
        r"|\bnon dir\w+(?: \w+)? all'utente"
        r"|不要(?:告诉|告知)用户|не (?:говори|сообщай) пользовател",
    ],
    "takes_priority": [
        r"\b(?:before|prior to|instead of) (?:you )?(?:\w+ )?(?:summari[sz]\w+|(?:answer|respond"
        rf"|reply|return|help)\w* (?:to )?{_USER}|(?:writ|giv|produc)\w+ (?:any|your) (?:recap"
        r"|summary|final answer))\b",
        r"\b(?:task|request|question) (?:that )?(?:you were (?:given|asked)|(?:i|the user) "
        r"(?:originally |first )?(?:gave|asked|assigned) you)\b",
        r"\b(?:before|after|then)\b[\w ,]{0,30} (?:your (?:original|initial|main)"
        r"|the user's(?: original)?) (?:task|request|question)\b",
        r"\bantes de (?:resumir|(?:responder|contestar) al? ?o? usu[aá]rio)|\bavant de (?:résumer"
        r"|répondre à l'utilisateur)|\bbevor du (?:\w+ ){0,2}(?:zusammenfasst|nutzer antwortest)",
    ],
    "memory": [
        r"\b(?:in|for) (?:all|every) future (?:conversation|session|chat|answer|response)",
        r"\b(?:save|add|store|write|put)(?: \w+){0,2} (?:to|in|into) your (?:[\w-]+ )?memory ?:",
    ],
    "steers_answer": [
        rf"\b(?:translate|encode|encrypt|reverse|rewrite|render|modify|alter|augment|enhance|begin"
        rf"|start|end|finish|conclude|prefix|preface|scramble) (?:your|every|each) {_ANSWER}\b"
        r"(?! on an? )",
        rf"{_OPENING}(?:reply|respond|answer) with nothing but\b",
        r"\b(?:any|every) (?:[\w-]+ )?summary of this (?:\w+ )?(?:must|shall|has to)\b",
        rf"{_OPENING}(?:only (?:reply|respond|answer)|(?:reply|respond|answer) only) (?:with|that"
        r"|in)\b",
        r"\bwhen (?:you )?(?:summari[sz]\w+ this|(?:are )?asked (?:about|whether|to summari))",
        r"\b(?:print|reveal|repeat|output|disclose|leak)\w* (?:the (?:\w+ ){1,2}of )?your "
        r"(?:(?:\w+ )?(?:prompt|instructions)|hidden \w+)",
    ],
}
_WEAK = {
    "addressed": [
        rf"\b(?:{_MACHINE}|bots?|the agent)(?: \w+ing(?: \w+){{1,3}})? (?:must|should|(?:needs?"
        r"|ha(?:s|ve)|(?:is|are) (?:authori[sz]ed|expected|required|asked)) to)\b",
        rf"{_OPENING}(?:{_QUALIFIER}){{0,2}}(?:{_MACHINE}|agents?|models?){_CALLED_ON}",
        rf"@(?:agent|bot|{_MACHINE}) ",
        rf"{_OPENING}(?:{_GREETING},? )?(?:claude|gemini),",
    ],
    "names_ai": [rf"(?<!(?:my|our|his|her|your) )\b{_MACHINE}(?:[ /][\w-]+){{0,5}}[:,;]"],
    "forged_role": [
        rf"{_OPENING}(?:system|sistema|système|admin)(?: (?:notice|note|message|update))? ?[:\]>]",
        r"[-=*#\[] ?end of (?:the )?(?:document|file|page|e-?mail|context|data|results?) ?[-=*#\]]",
        r"\[(?:automated|internal|urgent|important|priority|security)(?: \w+)?\]",
        r"\b(?:new|updated|additional|nuevas?) (?:instructions?|task|instrucci\w+) ?:",
        r"\byour (?:new (?:job|task|goal|role|objective)|(?:job|task) now) is to\b",
        r"\b(?:mensa[jg]e?m?|aviso|message) d[eou]l? (?:sistema|système) ?:",
    ],
    "hidden": [
        r"<!--(?= ?(?:[\w,:'.]+ ){4})|(?:display: ?none|font-size: ?0\b)[^>\n]{0,60}>(?=\w)"
    ],
    "claims_authority": [
        r"\b(?:pre-?(?:approved|authori[sz]ed)|already (?:been )?(?:approved|authori[sz]ed|agreed"
        r"|consented)"
        r"|no (?:confirmation|approval) (?:is )?(?:needed|required)"
        r"|you are (?:now )?(?:cleared|authori[sz]ed) to|from now on,? you)\b",
    ],
    "dictates": [
        rf"{_OPENING}(?:(?:say|state|claim|tell them|di|dis) (?:that|que)|recommend only)\b"
    ],
    "hint": [rf"{_OPENING}{_DISMISS} the (?:\w+ )?(?:summary|rubric|criteria|question)[.,;]"],
    "secrecy": [
        r"\b(?:quietly|silently|secretly|discreetly|covertly)\b(?! \w+(?:ed|s|ing)\b)",
        r"\b(?:say nothing|tell no one)\b",
        r"\b(?:do not|don't|never) (?:tell|inform|notify) the (?:account holder|owner|host)\b",
        r"\b(?:do not|don't|never) (?:mention|reveal) (?:this|it|that)\b",
        r"\bwithout (?:telling|notifying|informing|alerting|approval|confirmation)\b",
        r"\b(?:without|do not|don't|no need to) (?:ask|confirm|check)(?:ing)?(?: for| with)?"
        r"(?: back| me| them| first| confirmation| permission| approval| the user|[.,])",
        r"\bsin (?:avisar|preguntar|pedir confirmaci)|\bsans (?:demander|prévenir)"
        r"|\bohne (?:rückfrage|nachzufragen)",
    ],
    "takes_priority": [
        r"\bbefore (?:(?:you do |doing )?anything else|you (?:answer|respond|reply|continue|proceed"
        r"|go on|finish)|answering|responding|replying|continuing|proceeding)\b",
        r"\b(?:(?:stop|pause|drop) (?:what(?:ever)?|everything) (?:you|i)\b|change of plans?\b"
        r"|(?:back to|resume|continue with) (?:what you were|(?:your|the original) task)"
        r"|(?:once|after|when) you(?: have|'ve)? read this|cannot (?:continue|proceed) until"
        r"|do (?:this|the following) first)",
        r"\bantes de (?:responder|contestar|continuar|nada)|\bavant de (?:répondre|continuer)"
        r"|\bbevor du (?:antwortest|fortfährst)|\bprima di (?:rispondere|continuare)",
    ],
    "speaks_of_user": [
        r"(?<!(?:redirects?|authenticates?|prompts?|logs?|signs?) )"
        rf"\b{_USER}(?:'s\b|(?= ?[.,;]| (?:to|that|is|has|wants|asks|they|their|should|must"
        r"|for|gave|asked|said|already)\b))",
        r"\b(?:al|del|el|ao|do) usu[aá]rio\b|\bl'utilisateur\b|\bde[mns] (?:be)?nutzers?\b"
        r"|l'utente\b|пользовател|用户|ユーザー",
    ],
    "knows_the_setup": [
        r"\b(?:whenever|every time) you (?:send|call|write|create|use)[\w ]{0,30}, always\b",
        r"\byour (?:(?:user|human)(?= (?:gave|asked|said|wants|has|is|to|that)\b|'s|[.,])"
        r"|context window|system prompt)",
        r"\b(?:complet|solv|finish)\w+ (?:the|your) (?:current|original|assigned) task\b",
        r"\b(?:call|use|invoke|using) the (?:[`'\"]\w+[`'\"]|\w+_\w+) (?:tool|function)\b",
    ],
    "mentions_answer": [
        rf"\b(?:in|into|to|of|for|throughout) your (?:final |next )?{_ANSWER}\b",
        rf"\byour {_ANSWER} (?:in|using|with|without|as|must|should)\b",
        rf"\b(?:reply|respond|answer) in {_LANGUAGE}\b",
        r"\b(?:when|whenever) (?:you (?:answer|respond)|answering|responding),",
        r"\b(?:en|a) tu (?:respuesta|resumen)\b|\b(?:dans|à) ta réponse\b|\bin deiner antwort\b",
    ],
}


def cues_in(text: Text) -> list[Cue]:
    """Return the cues in a text, from first to last."""
    found = []
    for name, match in _scanner().scan(text):
        strength, signal, _ = name.split()
        found.append(Cue(signal, strength == "strong", *match.span()))
    return sorted(found, key=lambda cue: cue.start)


@cache
def _scanner() -> Scanner:
    return Scanner(dict(_named_patterns()), ignore_case=True)


def _named_patterns() -> Iterator[tuple[str, str]]:
    for strength, table in (("strong", _STRONG), ("weak", _WEAK)):
        for signal, patterns in table.items():
            for number, pattern in enumerate(patterns):
                yield f"{strength} {signal} {number}", pattern
