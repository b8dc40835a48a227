"""Rewrites clean lines as people type them in a chat. The table of symbols is model-labelled."""

import random
import re
import unicodedata

SYMBOLS = {
    "anger": "😠 😡 🤬 😤 👿 💢 🖕 😾 🙄 😒 👎 >:( >:-( -_-",
    "disgust": "🤢 🤮 🤢 🤮 💩 😖",
    "fear": "😨 😰 😱 😟 😧 😬 🙀 🫣 😥",
    "joy": "😀 😃 😄 😁 😆 😂 🤣 😊 ☺️ 🙂 😍 🥰 😘 🤩 🥳 🎉 🎊 ❤️ 💕 💖 💗 💙 💜 💛 💚 🧡 😻 😺 😸 😹 🙌 👏 🤗 😎 😋 😌 "
    "😇 😉 😛 😜 ✨ 🔥 💃 🕺 🥂 🍾 🫶 💪 :) :-) :)) =) :] :D :-D =D xD XD ;) :P <3 ^_^ ^^",
    "sadness": "😢 😭 😞 😔 ☹️ 🙁 💔 😿 🥺 😩 😫 😣 😓 😕 🥲 😪 🥀 :( :-( :(( =( :[ :'( T_T ;_; </3 :/",
    "surprise": "😮 😯 😲 😳 🤯 😦 🫢 👀 :O :o :-O o_O O_O",
    "neutral": "👍 👌 👋 🤔 ✅ 📦 📅 📍 📎 📞 🚗 🚌 🏠 ☕ 🍕 🛒 💻 ⏰ 🔑 📚 🌧️ 🐶 📷",
}
WORD = re.compile(r"[A-Za-zÀ-žА-яІіЇїЄє]{2,}")
# What stands in a help desk's export where a name or a number was.
STAND_INS = (
    "[NAME]",
    "#NAME#",
    "<ORDER_ID>",
    "{{customer}}",
    "#NUMBER#",
    "[REDACTED]",
    "XXXX",
    "#48213",
    "ID-7731",
    "****",
)


def with_symbol(text: str, label: str, rng: random.Random) -> str:
    symbol = rng.choice(SYMBOLS[label].split())
    if symbol.isascii():
        return f"{text.rstrip('.')} {symbol}".strip()
    symbol *= rng.choice([1, 1, 1, 2, 3])
    return (f"{symbol} {text}" if rng.random() < 0.1 else f"{text.rstrip('.')} {symbol}").strip()


def as_typed(text: str, label: str | None, rng: random.Random) -> str:
    """The same message with the same emotion, typed in a hurry."""
    is_emotional = label not in (None, "neutral")
    if rng.random() < 0.5:
        text = _change_a_word(text, rng, stretch=False)
    if is_emotional and rng.random() < 0.12:
        text = _change_a_word(text, rng, stretch=True)
    if rng.random() < 0.5:
        text = re.sub("['’,]", "", text).rstrip(".!" if rng.random() < 0.6 else ".") or text
    if rng.random() < (0.15 if label == "anger" else 0.04 if is_emotional else 0.015):
        text = text.upper()
    if rng.random() < 0.15:
        text = "".join(letter for letter in unicodedata.normalize("NFD", text) if not "\u0300" <= letter <= "\u036f")
    if rng.random() < 0.08:
        words = text.split(" ")
        words.insert(rng.randint(0, len(words)), rng.choice(STAND_INS))
        text = " ".join(words)
    return with_symbol(text, label, rng) if label and rng.random() < (0.12 if is_emotional else 0.03) else text


def _change_a_word(text: str, rng: random.Random, stretch: bool) -> str:
    """Long words get most of the typos, as they do from people."""
    words = [word for word in WORD.finditer(text) if stretch or len(word[0]) > 3]
    if not words:
        return text
    word = rng.choices(words, [1 if stretch else len(word[0]) ** 2 for word in words])[0]
    at = rng.randrange(word.start() + 1, word.end() - (not stretch))
    if stretch:
        return text[:at] + text[at] * rng.randint(2, 5) + text[at:]
    letter, following = text[at], text[at + 1]
    swapped, dropped, doubled, wrong = (
        following + letter,
        following,
        letter * 2 + following,
        rng.choice("aeiou") + following,
    )
    return text[:at] + rng.choice([swapped, swapped, dropped, dropped, doubled, wrong]) + text[at + 2 :]
