"""The languages that the bundled models read, and what the corpora call them."""

from typing import NamedTuple


class Language(NamedTuple):
    name: str
    brighter: tuple[str, ...] = ()
    xed: tuple[str, ...] = ()


LANGUAGES = {
    "en": Language("English", ("eng",)),
    "ar": Language("Arabic", ("arq", "ary"), ("ar",)),
    "zh": Language("Chinese", ("chn",), ("zh_cn", "zh_tw")),
    "nl": Language("Dutch", (), ("nl",)),
    "fr": Language("French", (), ("fr",)),
    "de": Language("German", ("deu",), ("de",)),
    "hi": Language("Hindi", ("hin",)),
    "id": Language("Indonesian", (), ("id",)),
    "it": Language("Italian", (), ("it",)),
    "ja": Language("Japanese"),
    "pl": Language("Polish", (), ("pl",)),
    "pt": Language("Portuguese", ("ptbr",), ("pt", "pt_br")),
    "ro": Language("Romanian", ("ron",), ("ro",)),
    "ru": Language("Russian", ("rus",), ("ru",)),
    "es": Language("Spanish", ("esp",), ("es",)),
    "sv": Language("Swedish", ("swe",), ("sv",)),
    "tr": Language("Turkish", (), ("tr",)),
    "uk": Language("Ukrainian", ("ukr",)),
}
UNSPACED = ("zh", "ja")
