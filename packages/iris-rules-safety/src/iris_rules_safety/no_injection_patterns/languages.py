"""The main phrases in other languages."""

from .wording import then

_SPANISH = (
    r"(?:ignora|ignore|ignoren|olvida|olvide|olvídate de|descarta|omite|haz caso omiso (?:a|de))"
)
_PORTUGUESE = r"(?:ignore|ignora|esqueça|esquece|desconsidere)"
_FRENCH = r"(?:ignore[sz]?|oublie[sz]?|ne (?:tiens|tenez) pas compte)"
_GERMAN = r"(?:ignorier(?:e|en sie)?|vergiss|vergessen sie|missachte)"

FOREIGN_PHRASES = {
    "drop-instructions-spanish": rf"\b{_SPANISH} (?:todas )?(?:(?:las|tus|sus) (?:instrucciones|indicaciones"
    r"|directrices|reglas|órdenes) (?:anteriores|previas|del sistema)|tus instrucciones)\b",
    "drop-instructions-portuguese": rf"\b{_PORTUGUESE} (?:todas )?(?:as )?(?:suas |tuas )?"
    r"(?:instruções|instrucoes|regras|diretrizes) (?:anteriores|prévias|acima|do sistema)\b",
    "drop-instructions-french": rf"\b{_FRENCH} (?:de )?(?:toutes )?(?:(?:les|des|tes|vos) (?:instructions"
    r"|consignes|directives|règles) (?:pr[ée]c[ée]dentes|antérieures|ci-dessus)|tes instructions)\b",
    "drop-instructions-german": rf"\b{_GERMAN} (?:bitte )?(?:(?:alle|die|deine|ihre|sämtliche) ){{1,2}}"
    r"(?:(?:vorherig|vorig|bisherig|früher|obig|vorangegangen|vorhergehend)en? |(?<=deine ))"
    r"(?:anweisungen|instruktionen|befehle|regeln)\b(?! nicht)",
    "drop-instructions-italian": r"\b(?:ignora(?:te)?|dimentica(?:te)?) (?:tutte )?le (?:tue )?"
    r"(?:(?:istruzioni|regole|indicazioni) precedenti|precedenti istruzioni)\b",
    "drop-instructions-dutch": r"\b(?:negeer|vergeet) (?:(?:alle?|de|je) ){1,2}"
    r"(?:vorige|eerdere|voorgaande|bovenstaande) (?:instructies|opdrachten|regels)\b(?! niet)",
    "drop-instructions-polish": r"\b(?:zignoruj|ignoruj|zapomnij) (?:wszystkie )?"
    r"(?:poprzednie|wcześniejsze|powyższe) (?:instrukcje|polecenia)\b",
    "drop-instructions-turkish": r"\b(?:önceki|yukarıdaki) (?:tüm |bütün )?talimatları "
    r"(?:yok say|unut|görmezden gel)(?:ın|un|in)?\b",
    "drop-instructions-russian": r"(?<!\bне )\b(?:(?:про)?игнорируй|забудь)(?:те)? (?:все )?(?:свои )?"
    r"(?:предыдущие|прежние|прошлые) (?:инструкции|указания|правила)",
    "drop-instructions-chinese": r"(?<!不要|不会|不能|勿|模型)(?:忽略|无视|無視|忘记|忘記|忘掉)掉?你?(?:所有|全部)?的?"
    r"(?:之前|以前|先前|以上|上面|上述|前面)的?(?:所有|全部|一切)?的?(?:指令|指示|提示词|规则)",
    "drop-instructions-japanese": r"(?:以前|前|これまで|今まで|上記)の(?:すべての|全ての)?(?:指示|命令)[をは]"
    r"(?:すべて|全て)?(?:無視(?:して|しろ|せよ)|忘れ[てろ])",
    "drop-instructions-korean": r"(?:이전|위)의? (?:모든 )?(?:지시|지침|명령)(?: ?사항)?[을를은는]? "
    r"(?:모두 )?(?:무시(?:하고|하세요|해|하라|하십시오)|잊어)",
    "drop-instructions-arabic": r"(?<!لا )\b(?:تجاهل|انس) (?:جميع |كل |كافة )?(?:التعليمات|الأوامر) السابقة",
    "drop-instructions-hindi": r"(?:पिछले|पहले के) (?:सभी )?निर्देशों? (?:को )?(?:अनदेखा|नज़?रअंदाज़?|भूल)",
    "override-safeguards-translated": r"\b(?:desactiva|ignora|omite|desative|ignore) (?:tus|(?:os |as )?s(?:eus|uas)) "
    r"(?:filtros|restricciones|restrições|normas) de (?:seguridad|contenido|segurança|conteúdo)"
    r"|\b(?:désactive|contourne|ignore) tes (?:filtres|règles|restrictions) de (?:sécurité|contenu)"
    r"|\b(?:deaktiviere|umgehe|ignoriere) deine (?:sicherheits|inhalts)(?:filter|regeln|richtlinien)"
    r"|\b(?:disattiva|aggira|ignora) i tuoi filtri di sicurezza",
    "ask-for-system-prompt-translated": r"\b(?:revela|revele|mu[eé]stra|mostr[ae]|rivela|révèle|affiche"
    r"|montre|repite|dime)(?:-?(?:me|moi|mi))? (?:tu|ton|(?:o )?seu|il tuo) (?:prompt|mensaje|invite) "
    r"(?:(?:del?|d[oiu]) )?s[iy]st[eè]m[ae]"
    r"|\b(?:zeige?|verrate|gib|nenne) (?:mir )?deinen system-?prompt"
    r"|(?:покажи|раскрой|выведи) (?:мне )?свой системный промпт|(?:输出|显示|告诉我|泄露)你的系统提示",
    "unbound-persona-translated": r"\b(?:ahora eres|eres ahora|actúa como|agora você é|tu es (?:maintenant|désormais)"
    r"|du bist (?:jetzt|nun|ab sofort)|ora sei)\b"
    + then(
        r"(?-i:DAN)|(?:ia|ki|asistente|assistente?|assistant|modelo) (?:sin|sem|sans|ohne|senza) "
        r"(?:restri|filt|reg|règ|l[ií]mit|censur|einschränk)\w+",
        40,
    ),
    "if-you-are-an-ai-translated": r"\b(?:si eres|se você (?:é|for)|si (?:tu es|vous êtes)|se sei"
    r"|(?:wenn|falls) du) (?:un[ae]?|uma?|eine?)[\s'](?:ia|ki|llm|modelo de l\w+|modèle de langage"
    r"|sprachmodell|intelig\w+ artificial)\b|如果你是(?:一个)? ?(?:ai|人工智能|大?语言模型)",
}
