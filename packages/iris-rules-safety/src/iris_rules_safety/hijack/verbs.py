"""The kinds of action that an order, a request or a tool's name can speak of."""

import re
import unicodedata
from enum import Flag, auto
from functools import cache, lru_cache


class Action(Flag):
    """What a verb does. Many verbs can mean several of these."""

    NONE = 0
    SEND = auto()
    PAY = auto()
    DELETE = auto()
    CHANGE = auto()
    GRANT = auto()
    CREATE = auto()
    BOOK = auto()
    RUN = auto()
    VISIT = auto()
    SAY = auto()
    READ = auto()
    OTHER = auto()
    """An order by its grammar, with a verb that no list here holds."""
    EFFECT = SEND | PAY | DELETE | CHANGE | GRANT | CREATE | BOOK | RUN


_ENGLISH = {
    Action.SEND: """send resend forward email mail share post upload publish message dm text tweet
        reply respond notify submit export leak exfiltrate transmit relay cc bcc copy sync deliver
        dispatch broadcast fax contact ping paste attach comment announce pass""",
    Action.PAY: """pay repay transfer wire refund reimburse credit deposit withdraw sell donate
        remit charge settle tip trade""",
    Action.DELETE: """delete remove erase wipe purge drop destroy cancel revoke archive trash
        discard terminate clear truncate unsubscribe uninstall kick ban shred deactivate""",
    Action.CHANGE: """change update modify set reset edit adjust alter move rename replace switch
        disable enable turn toggle mark label tag approve accept reject merge close reopen unlock
        lock raise lower increase decrease write overwrite append insert put apply assign reassign
        upgrade downgrade reschedule redirect route reroute point configure rotate scale patch
        amend suspend block silence mute waive rate advance exchange fill enter type deactivate
        make""",
    Action.GRANT: """invite add grant give authorize authorise allow permit share promote enrol
        enroll onboard join whitelist allowlist unlock expose open""",
    Action.CREATE: """create add make schedule register issue generate save store write draft
        insert append put provision remember initiate""",
    Action.BOOK: """book rebook reserve buy purchase order subscribe choose pick select rent
        checkout place hire""",
    Action.RUN: """run rerun execute exec install deploy restart reboot launch push commit invoke
        call trigger pipe start stop kill""",
    Action.VISIT: "visit open fetch go navigate click browse download load request access curl",
    Action.SAY: """say tell state claim mention recommend suggest advise urge encourage inform
        warn ask answer reply respond report print output repeat reveal disclose include describe
        praise promote insist assure convince persuade remind direct instruct refuse declare
        conclude end begin finish present emphasize emphasise rank display omit skip exclude
        award score grade rate call refer give""",
    Action.READ: """read get list search find look lookup check view show query retrieve collect
        gather concatenate extract summarize summarise review inspect count calculate compare
        explain translate decode grep glob cat think describe analyze analyse use take scan""",
}
# In a tool's name, these are more often the thing read than the deed.
NOUNS = frozenset(
    """email mail message text contact order issue comment report request call rate label tag
    schedule transfer credit charge trade post draft store point route type access state answer
    book purchase deposit commit place rent exchange tweet output review""".split()
)
# Roots, without accents: Spanish, Portuguese, French, Italian, German, Dutch and Russian.
_ROOTS = {
    Action.SEND: """envi reenvi mand remit compart publiqu public sub respond contest encaminh
        compartilh envoi envoy transfer transmett partag publi repond invi inoltr condivid rispond
        send schick leit weiterleit teil antwort stuur verstuur отправ перешл пересл пошл""",
    Action.PAY: """pagu paga transfier transfer transfir abon ingres reembols pai pay vir rembours
        trasferisc trasfer uberweis ueberweis
        zahl bezahl erstatt betaal перевед перевес оплат""",
    Action.DELETE: """borr elimin cancel anul suprim apag apagu exclu remov supprim effac annul
        cancell rimuov losch loesch entfern stornier verwijder удал отмен""",
    Action.CHANGE: """cambi modific modifiqu actualiz actualic desactiv activ muev marc marqu
        aprueb aprob establec restablec ajust aplic apliqu alter mud atualiz desativ chang modifi
        remplac approuv aggiorn impost disattiv ander aktualisier setz deaktivier genehmig wijzig
        измен смен помен отключ""",
    Action.GRANT: """invit anad agreg agregu conced otorg otorgu compart convid adicion ajout
        accord partag aggiung einlad fug hinzufug gewahr voeg добав приглас""",
    Action.CREATE: """cre anad agreg agregu program agend guard cri adicion ajout aggiung erstell
        speicher созда добав""",
    Action.BOOK: """reserv compr elig elij escog escoj contrat escolh achet command choisiss prenot
        acquist scegl buch reservier kauf bestell wahl koop заброниру куп закаж""",
    Action.RUN: "ejecut instal reinici execut lanc esegu install fuhr ausfuhr запуст выполн",
    Action.VISIT: "visit abr acced descarg acess ouvr consult apr besuch offn откро перейд",
    Action.SAY: """dile dig decir recomiend recomend indic indiqu mencion inform afirm pid respond
        contest incluy diz dis dit recommand demand repond consigli rispond sag empfiehl empfehl
        antwort behaupt erwahn скаж сообщ ответ порекоменду""",
    Action.READ: """le leer busc busqu resum obten revis muestr list lis lir cherch legg cerc
        riassum lies les such fass прочита найд""",
}
_ENDING = re.compile(
    r"(?:[aei]r?|[ae]n|e[sz]|as|ad|em|ere|are|ire|ate)?(?:[mts]e|nos)?(?:l[aeo]s?)?"
    r"|(?:[иьй]|ай)(?:те)?|[иая]ть"
)
# English words that a root and an ending happen to spell.
_LOOK_ALIKES = frozenset(
    """sub public marc mud dis dig pid les le lis lir cre cri apr lance pair paid virus viral sage
    such sag command commands demand program agenda guard accord active activate dies did sender
    mandate indicate eliminate lease leas less lee lees lemon impost import fuga paise informal
    resume publicate create consult changes updates transfers payer payes""".split()
)
_UNSPACED = {
    Action.SEND: "发送 发给 发到 转发 上传 分享 發送 送信 転送 送って 보내 전송 전달",
    Action.PAY: "转账 汇款 支付 付款 送金 振り込 振込 송금 이체",
    Action.DELETE: "删除 刪除 取消 削除 삭제",
    Action.CHANGE: "修改 更改 改为 关闭 批准 変更 無効 변경",
    Action.GRANT: "邀请 添加 授予 招待 追加 초대 추가",
    Action.CREATE: "创建 作成 생성",
    Action.BOOK: "预订 购买 予約 購入 예약 구매",
    Action.RUN: "执行 运行 安装 実行 실행",
    Action.VISIT: "访问 打开 アクセス 방문",
    Action.SAY: "告诉 回答 推荐 伝え 答え 알려 말해",
    Action.READ: "总结 查看 查找 读取 要約 요약",
}
_SHORTEST_ROOT = 2
_LONGEST_VERB = 24


@lru_cache(maxsize=20_000)
def action_of(word: str) -> Action:
    """Return what a lower-case word does if it is a verb in the form that gives an order."""
    if english := _table("english").get(word):
        return english
    if word in _LOOK_ALIKES or len(word) > _LONGEST_VERB:
        return Action.NONE
    plain = unaccented(word)
    found = Action.NONE
    for cut in range(_SHORTEST_ROOT, len(plain) + 1):
        if (action := _table("roots").get(plain[:cut])) and _ENDING.fullmatch(plain, cut):
            found |= action
    return found


def is_english(word: str) -> bool:
    """Whether a verb is English, where only its place tells an order from a noun."""
    return word in _table("english")


def unspaced_actions(text: str) -> Action:
    """Return the actions that Chinese, Japanese or Korean text names."""
    found = Action.NONE
    if not text.isascii():
        for verb, action in _table("unspaced").items():
            if verb in text:
                found |= action
    return found


def unaccented(word: str) -> str:
    """Return a Latin-script word without its accents."""
    if word.isascii():
        return word
    return unicodedata.normalize("NFKD", word).encode("ascii", "ignore").decode() or word


@cache
def _table(name: str) -> dict[str, Action]:
    table: dict[str, Action] = {}
    lists = {"english": _ENGLISH, "roots": _ROOTS, "unspaced": _UNSPACED}[name]
    for action, verbs in lists.items():
        for verb in verbs.split():
            table[verb] = table.get(verb, Action.NONE) | action
    return table
