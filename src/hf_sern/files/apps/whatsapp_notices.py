"""What WhatsApp writes under a person's name though they never typed it."""

import re

from hf_sern.files.cells import unmarked

# An iPhone puts a direction mark before the app's own words. Android marks nothing, so its phrases are listed.
_MARK = "\u200e"
_PHRASES = """
    this message was deleted | you deleted this message | waiting for this message | null | live location shared
    waiting for this message. this may take a while | you deleted this message as admin
    missed voice call | missed video call | missed group voice call | missed group video call
    image omitted | video omitted | audio omitted | sticker omitted | gif omitted | document omitted
    diese nachricht wurde gelöscht | du hast diese nachricht gelöscht | verpasster sprachanruf | verpasster videoanruf
    se eliminó este mensaje | eliminaste este mensaje | este mensaje fue eliminado | llamada perdida
    llamada de voz perdida | videollamada perdida
    ce message a été supprimé | vous avez supprimé ce message | appel vocal manqué | appel vidéo manqué
    questo messaggio è stato eliminato | hai eliminato questo messaggio | chiamata vocale persa | videochiamata persa
    mensagem apagada | esta mensagem foi apagada | você apagou esta mensagem | apagou esta mensagem
    chamada de voz perdida | chamada de vídeo perdida | ligação de voz perdida
    dit bericht is verwijderd | u hebt dit bericht verwijderd | je hebt dit bericht verwijderd | gemiste spraakoproep
    ta wiadomość została usunięta | usunąłeś tę wiadomość | acest mesaj a fost șters | ai șters acest mesaj
    detta meddelande raderades | det här meddelandet har raderats | du raderade detta meddelande
    denne besked blev slettet | denne meldingen ble slettet | tämä viesti poistettiin | tämä viesti on poistettu
    poistit tämän viestin | bu mesaj silindi | bu mesajı sildiniz | cevapsız sesli arama
    pesan ini telah dihapus | pesan ini dihapus | anda menghapus pesan ini | anda telah menghapus pesan ini
    данное сообщение удалено | это сообщение удалено | сообщение удалено | вы удалили данное сообщение
    вы удалили это сообщение | пропущенный аудиозвонок | це повідомлення видалено | ви видалили це повідомлення
    تم حذف هذه الرسالة | لقد حذفت هذه الرسالة | הודעה זו נמחקה | यह संदेश मिटाया गया | आपने यह संदेश मिटाया
    此消息已删除 | 这条消息已被删除 | 此訊息已刪除 | このメッセージは削除されました | 이 메시지는 삭제되었습니다
    삭제된 메시지입니다
"""
_NOTICES = {phrase.strip() for phrase in re.split(r"[|\n]", _PHRASES)}
_DELETED_BY_ADMIN = "This message was deleted by admin"
_MENTION = re.compile("@\u2068([^\u2068\u2069]*)\u2069")
_LOCATION_OR_POLL = re.compile(
    r"\w+ ?: https://maps\.google\.com/\?q=\S+|[^\W\d]+ ?:\n.*\n[^\W\d]+ ?: .* \(\d+ \w+\)\s*", re.DOTALL
)
_MEDIA = re.compile(r"<[^\W\d][^<>]{3,100}>")  # <Media omitted> in any language, but not <3
_FILE = re.compile(
    r"(?:(?:IMG|VID|AUD|PTT|STK|DOC)-\d{8}-WA\d+\.?\w*|.{1,150}\.(?:jpe?g|png|webp|gif|mp[34]|m4a|opus|vcf|pdf|docx?"
    r"|xlsx?|pptx?|zip|txt|csv)) \([^()]{4,30}\)"
)
_DOCUMENT = re.compile(r".*\.\w{2,5}(?: •)?")
_EDIT_STEMS = (
    "edit|bearbeit|modifi|bewerkt|edyt|redig|muok|düzen|измен|отредакт|змін|редаг|تعديل|נערכה|संपादित|एडिट"
    "|编辑|編輯|編集|수정|편집"
)
_EDITED = re.compile(  # <This message was edited>, but not the tag <edit>
    rf" \u200e<[^<>]*>$| <(?=[^<>]*(?-i:[ \x80-\uffff]))[^<>]{{0,40}}(?:{_EDIT_STEMS})[^<>]{{0,30}}>$", re.IGNORECASE
)


def own_words(text: str, has_attachment: bool) -> str:
    """What the person typed, such as a photo's caption; empty if that is nothing."""
    if text.endswith(">") and (edited := _EDITED.search(text[-120:])):
        text = text.removesuffix(edited[0])
    first, _, caption = unmarked(text).partition("\n")
    if _MEDIA.fullmatch(first) or (first.endswith(")") and _FILE.fullmatch(first)):
        return "" if first.startswith(f"{caption} (") else caption.strip()  # a document's name is repeated below it
    if has_attachment or text.startswith(_MARK) or f" {_MARK}<" in text:
        caption = text.partition(_MARK)[0].strip()
        return "" if _DOCUMENT.fullmatch(caption) else caption
    if not caption and (first.rstrip(".。").lower() in _NOTICES or first.startswith(_DELETED_BY_ADMIN)):
        return ""
    if len(text) < 2000 and ":" in first and _LOCATION_OR_POLL.fullmatch(text):
        return ""
    return _MENTION.sub(r"@\1", text).strip("\u200e\u200f")
