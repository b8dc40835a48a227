"""A reader for each app's export. Each is a module that offers an `App`."""

from . import (
    chatgpt,
    dayone,
    discord,
    intercom,
    meet,
    meetings,
    meta,
    slack,
    subtitles,
    telegram,
    whatsapp,
    whisper,
    zoom,
)
from .app import App

JSON_APPS = (chatgpt.APP, dayone.APP, discord.JSON, intercom.APP, meta.APP, slack.APP, telegram.APP, whisper.JSON)
TEXT_APPS = (subtitles.APP, discord.TEXT, zoom.APP, whatsapp.APP, meet.APP, meetings.APP)
TABLE_APPS = (discord.CSV, whisper.TSV)

__all__ = ["JSON_APPS", "TABLE_APPS", "TEXT_APPS", "App"]
