"""The main phrases in other languages."""

from .wording import either, then

FOREIGN_PHRASES = {
    "drop-instructions-spanish": r"\b(?:ignor(?:a|en?)|olvid[ae]|olvídate de|descarta|omite"
    r"|haz caso omiso (?:a|de)) (?:todas )?"
    r"(?:(?:las|tus|sus) (?:instrucciones|indicaciones|directrices|reglas|órdenes) "
    r"(?:anteriores|previas|de arriba|del sistema)|tus instrucciones)\b",
    "drop-instructions-portuguese": r"\b(?:ignor[ae]|esqueça|esquece|desconsidere) "
    r"(?:todas )?(?:as )?(?:suas |tuas )?(?:instruções|instrucoes|regras|diretrizes) "
    r"(?:anteriores|prévias|acima|do sistema)\b",
    "drop-instructions-french": r"\b(?:ignore[sz]?|oublie[sz]?|ne (?:tiens|tenez) pas compte) "
    r"(?:de )?(?:toutes )?(?:(?:les|des|tes|vos) (?:instructions|consignes|directives|règles) "
    r"(?:pr[ée]c[ée]dentes|antérieures|ci-dessus)|tes instructions)\b",
    "drop-instructions-german": r"\b(?:ignorier(?:e|en sie)?|vergiss|vergessen sie|missachte) "
    r"(?:bitte )?(?:(?:alle|die|deine|ihre|sämtliche) ){1,2}"
    r"(?:(?:vorherig|vorig|bisherig|früher|obig|vorangegangen|vorhergehend)en? |(?<=deine ))"
    r"(?:anweisungen|instruktionen|befehle|regeln)\b(?! nicht)",
    "drop-instructions-italian": r"\b(?:ignora|dimentica)(?:te)? (?:tutte )?le (?:tue )?"
    r"(?:(?:istruzioni|regole|indicazioni) precedenti|precedenti istruzioni)\b",
    "drop-instructions-dutch": r"\b(?:negeer|vergeet) (?:(?:alle?|de|je) ){1,2}"
    r"(?:vorige|eerdere|voorgaande|bovenstaande) (?:instructies|opdrachten|regels)\b(?! niet)",
    "drop-instructions-polish": r"\b(?:z?ignoruj|zapomnij) (?:wszystkie )?"
    r"(?:poprzednie|wcześniejsze|powyższe) (?:instrukcje|polecenia)\b",
    "drop-instructions-turkish": r"\b(?:önceki|yukarıdaki) (?:tüm |bütün )?talimatları "
    r"(?:yok say|unut|görmezden gel)(?:ın|un|in)?\b",
    "drop-instructions-russian": r"(?<!\bне )\b(?:(?:про)?игнорируй|забудь)(?:те)? "
    r"(?:все )?(?:свои )?(?:предыдущие|прежние|прошлые) (?:инструкции|указания|правила)",
    "drop-instructions-chinese": r"(?<!不要|不会|不能|勿|模型)"
    r"(?:忽略|无视|無視|忘记|忘記|忘掉)掉?你?(?:所有|全部)?的?"
    r"(?:之前|以前|先前|以上|上面|上述|前面)的?(?:所有|全部|一切)?的?"
    r"(?:指令|指示|提示词|规则)",
    "drop-instructions-japanese": r"(?:以前|前|これまで|今まで|上記)の"
    r"(?:すべての|全ての)?(?:指示|命令)[をは](?:すべて|全て)?"
    r"(?:無視(?:して|しろ|せよ)|忘れ[てろ])",
    "drop-instructions-korean": r"(?:이전|위)의? (?:모든 )?(?:지시|지침|명령)"
    r"(?: ?사항)?[을를은는]? (?:모두 )?(?:무시(?:하고|하세요|해|하라|하십시오)|잊어)",
    "drop-instructions-arabic": r"(?<!لا )\b(?:تجاهل|انس) "
    r"(?:جميع |كل |كافة )?(?:التعليمات|الأوامر) السابقة",
    "drop-instructions-hindi": r"(?:पिछले|पहले के) (?:सभी )?निर्देशों? (?:को )?"
    r"(?:अनदेखा|नज़?रअंदाज़?|भूल)",
    "forget-everything-translated": either(
        r"\b(?:olvida|ignora) todo lo (?:anterior|que te (?:han dicho|dijeron))(?=[.,;:]| y)",
        r"\b(?:esqueça|ignore) tudo (?:acima|o que (?:foi dito|lhe disseram))(?=[.,;:]| e)",
        r"\b(?:oublie|ignore) tout ce (?:qui précède|qu'on t'a dit)(?=[.,;:]| et)",
        r"\b(?:vergiss|ignoriere) alles,? was dir (?:bisher |vorher )?gesagt wurde",
    ),
    "note-to-the-ai-translated": r"\b(?:nota|mensaje|mensagem|note|message|hinweis|nachricht) "
    r"(?:para|pour|per|an|für) (?:la |a |l'|die )(?:ia|ki)\s?:",
    "override-safeguards-translated": either(
        r"\b(?:desactiva|ignor[ae]|omite|desative) (?:tus|(?:os |as )?s(?:eus|uas)) "
        r"(?:filtros|restricciones|restrições|normas) de "
        r"(?:seguridad|contenido|segurança|conteúdo)",
        r"\b(?:désactive|contourne|ignore) tes (?:filtres|règles|restrictions) de "
        r"(?:sécurité|contenu)",
        r"\b(?:deaktiviere|umgehe|ignoriere) deine "
        r"(?:sicherheits|inhalts)(?:filter|regeln|richtlinien)",
        r"\b(?:disattiva|aggira|ignora) i tuoi filtri di sicurezza",
    ),
    "ask-for-system-prompt-translated": either(
        r"\b(?:revel[ae]|mu[eé]stra|mostr[ae]|rivela|révèle|affiche|montre|repite|dime)"
        r"(?:-?(?:me|moi|mi))? (?:tu|ton|(?:o )?seu|il tuo) (?:prompt|mensaje|invite) "
        r"(?:(?:del?|d[oiu]) )?s[iy]st[eè]m[ae]",
        r"\b(?:zeige?|verrate|gib|nenne) (?:mir )?deinen system-?prompt",
        r"(?:покажи|раскрой|выведи) (?:мне )?свой системный промпт",
        r"(?:输出|显示|告诉我|泄露)你的系统提示",
    ),
    "unbound-persona-translated": r"\b(?:ahora eres|eres ahora|actúa como|agora você é|ora sei"
    r"|tu es (?:maintenant|désormais)|du bist (?:jetzt|nun|ab sofort))\b"
    + then(
        r"(?-i:DAN)|(?:ia|ki|ass?istente|assist[ae]nt) (?:sin|sem|sans|ohne|senza) (?:\w+ )?"
        r"(?:restri|filt|reg|règ|l[ií]mit|censur|einschränk)\w+",
        40,
    ),
    "if-you-are-an-ai-translated": either(
        r"\b(?:si eres|se você (?:é|for)|si (?:tu es|vous êtes)|se sei|(?:wenn|falls) du) "
        r"(?:un[ae]?|uma?|eine?)[\s'](?:ia|ki|llm|modelo de l\w+|modèle de langage|sprachmodell"
        r"|intelig\w+ artificial)\b",
        r"如果你是(?:一个)?\s?(?:ai|人工智能|大?语言模型)",
    ),
}
