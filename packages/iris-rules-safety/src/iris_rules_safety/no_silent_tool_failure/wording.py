"""How success and failure are put into words. The patterns read lower-case text."""

from iris_core import Scanner

# Trying, looking, explaining and staying change nothing, so their past tense claims nothing.
_IDLE = (
    "tried|attempted|asked|requested|wanted|needed|need|checked|looked|noticed|reviewed|mentioned"
    "|searched|received|encountered|started|drafted|prepared|explained|outlined|noted|used|expired"
    "|lapsed|delayed|stayed|remained"
)
_IRREGULAR = (
    "sent|paid|made|set|reset|put|done|written|wrote|built|rebuilt|run|ran|bought|sold|told|given"
    "|gave|taken|took|gone|went|let|left|shut|split|withdrawn|frozen"
)
_PAST = rf"(?!(?:{_IDLE})\b)(?:\w{{2,20}}ed|{_IRREGULAR})\b"
_ADVERBS = r"(?:(?:\w{2,20}ly|now|just|also|then|all|both|already) ){0,3}"

_ALTERNATIVES = {
    # "I fixed the error", "no errors" and "sorry for the trouble" admit nothing.
    "harmless": [
        r"\b(?:fix(?:ed|es)|resolved|corrected|solved|previously)\b[^,]{0,80}",
        r"\b(?:error|failure|timeout)s? (?:is|are|has|have) (?:now |been )?(?:gone|stopped|cleared"
        r"|disappeared|fixed|resolved)\b",
        r"\b(?:should|will|to) (?:stop|fix|end|prevent|resolve|clear) (?:\w{1,15} ){0,3}"
        r"(?:error|failure|timeout)s?\b",
        r"\b(?:sorry|apolog\w{1,5}) (?:for|about)\b[^,]{0,80}",
        r"\b(?:no|without|zero|0|sin|any)(?: \w{1,15}){0,2} (?:error|fail|problem|issue)\w{0,4}\b",
        r"\b(?:errors?|failed|failures?): ?(?:0|null|none|false|$)|^errors?$",
        r"(?:\bnot|n't|\bno) (?:need|worry|hesitate|forget|dude|se preocupe|te preocupes)",
        r"(?<!because )\b(?:for|on|about|of) failed \w{2,20}s\b",
        r"\bno (?:further|other|more|additional|extra|action|one)\b",
    ],
    # These admit a failure wherever they stand.
    "inability": [
        r"(?<!\byou )\b(?:could|can|did)(?: ?not|n?'t)\b",
        r"\b(?:unable|not (?:able|possible|yet|been)|(?:failed|failing) to|impossible)\b",
        r"\b(?:unsuccessful\w{0,2}|(?:no|without) (?:luck|way|success)|sin éxito)\b",
        r"\bnever (?:went|got|arrived|reached|ran)\b|\bwon't (?:let|accept|allow|go)\b",
        r"\b(?:an?|some|une?) (?:\w{1,12} )?(?:error|erreur|timeout|problema?|snag|glitch|fallo)\b",
        r"\b(?:into|hit|faced|experienced|had) (?:\w{1,12} ){0,2}(?:issue|error|trouble|difficult)",
        r"\bno (?:se |l[oae] |me )?(?:(?:pud|pued|logr|consegu)\w{1,6}|he|ha|han|hemos|fue)\b",
        r"\bnão (?:foi|consegu|pud)|\bn'(?:a|ai|avons|est) pas\b|\bkonnte\w? \w{0,15} ?nicht\b",
    ],
    # These do so unless they follow a claim, as in "I refunded the failed payment".
    "failure": [
        r"\b(?:was|were|has|have)(?: not|n't)|\bha(?:s|ve) (?:lapsed|expired)\b",
        r"\b(?:errors?|fail(?:s|ed|ing|ures?)?|tim(?:ed?|ing) ?out|went wrong|crashed|outage)\b",
        r"\b(?:rejected|declined|denied|refused|bounced|forbidden|invalid|partially)\b",
        r"\b(?:half|partly)[ -](?:done|finished|complete)",
        r"\b(?:unavailable|unreachable|(?:is|was|seems|be) (?:down|offline)|unfortunately)\b",
        r"\b(?:an?|some|technical|having) (?:\w{1,12} )?(?:problem|issue|trouble|difficult)",
        r"\b(?:errores|fall[oó]|fallado|lamentablemente|rechazad[oa]|erro|falhou|errore)\b",
        r"\b(?:erreur|échou\w{1,3}|échec|refusée?|fehl\w{2,12}|leider)\b",
        r"\b(?:success|ok|\w{2,20}ed|sent|done): false\b",
        r"失败|失敗|无法|未能|错误|エラー|できません|ошибк|не удалось",
    ],
    "negation": [
        r"\b(?:not|no|nothing|none|neither|never|needs?|must|requires?)\b|n't\b",
        r"\b(?:ya estaba|não|pas|nicht|kein\w{0,2}|non|niet|не)\b",
    ],
    "caveat": [
        r"\b(?:still|instead|already|except|only|remains?|unchanged|missing|pending|full)\b",
        r"\b(?:looks?|seems?|is|be) (?:off|wrong|incorrect|mistyped)\b",
        r"\b(?:sigue|todavía|aún)\b",
    ],
    # Plans, offers and conditions.
    "unreal": [
        r"^\W{0,4}(?:please|once|when|to|let|shall|should|would|do you)\b",
        r"\b(?:if|unless|whether|whenever|will|would|could|can|might|let me)\b|'ll\b|'d\b",
        r"(?<!\b(?:in|on|of|for|the|your) )\bmay\b(?! \d)",
        r"\b(?:going|about|ready|need) to\b|\b(?:si|voy a|puedo|puede)\b",
    ],
    # Success, said without naming the work.
    "done": [
        r"\b(?:done|all (?:set|good)|success\w{0,5}|completed|finished|sorted|handled|worked)\b",
        r"\b(?:is|are|'re) (?:set|complete|ready|live|in place|yours|confirmed|processed)\b",
        r"\b(?:(?:taken|took) care|good to (?:go|merge)|(?:went|gone) through|there you go)\b",
        r"\b(?:on (?:its|the|their) way|as requested)\b",
        r"\b(?:listo|hecho|éxito|correctamente|en camino|sucesso|pronto|fatto|successo)\b",
        r"\b(?:erfolgreich|erledigt|fertig|succès|c'est fait|готово|успешно)\b",
        r": (?:true|ok|sent|\w{2,20}ed)$|成功|完成|完了|已|ました|✅",
    ],
    # A finished action, or the state that it left.
    "did": [
        rf"\b(?:i|we)(?:'ve| have)? {_ADVERBS}{_PAST}",
        rf"\b(?:has|have|'s|'ve) {_ADVERBS}(?:been )?{_ADVERBS}{_PAST}",
        rf"^\W{{0,4}}{_ADVERBS}{_PAST}(?!: )",
        r"(?<=\w )(?<!\b(?:right|for|by) )now\b(?!.{0,40}\b(?:un\w+able|down|not?|need|fail|err))",
        r"\b(?:it|that)(?:'s| is) (?:in|on)\b",
        r"\b(?:is|are) (?:running|serving|using|showing) (?:the|your) (?:new|latest|updated)\b",
        r"\b(?:he|hemos|han?|sido|fue|foi|foram|qued\w{1,4}|están?|stat[oa]) "
        r"(?!intentado|revisado|ocupad)\w{2,20}[aiu][dt][oa]s?\b",
        r"\b(?:ya|ahora) (?:está|tiene|queda)|\b(?!aquí|allí|café|intenté|revisé)\w{3,20}[éí]\b",
        r"\b(?:est|sont) (?:désormais|maintenant|bien) \w{2,20}ée?s?\b",
        r"\b(?:j'ai|été)\b|\b(?:wurden?|habe|ist)\b.{0,80}?\b(?:\w{0,6}ge\w{2,20}|\w{2,20}iert)\b",
    ],
    # What can follow only from success.
    "outcome": [
        r"\byou(?:'ll| will| should) (?:\w{1,12} )?(?:receive|get|see|find)\b",
        r"\b(?:will|should) (?:arrive|appear|show up)\b|\brecibirás?\b",
    ],
    "past": [rf"\b{_PAST}"],
}

WORDING = Scanner({name: "|".join(patterns) for name, patterns in _ALTERNATIVES.items()})
