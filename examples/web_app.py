"""A web app that keeps conversations between requests, and between processes: flask --app examples/web_app run

POST /chats/42/turns with {"speaker": "Ana", "text": "I got the job!"} answers with that turn's emotion.
"""

import sqlite3
from contextlib import closing
from typing import Any

from flask import Flask, request
from transformers import pipeline

import hf_sern  # noqa: F401


def create_app(database: str = "chats.sqlite") -> Flask:
    app, emotions = Flask(__name__), pipeline("dialog-emotion")
    app.config["MAX_CONTENT_LENGTH"] = 1_000_000

    @app.post("/chats/<chat_id>/turns")
    def add_turn(chat_id: str) -> Any:
        turn = request.get_json()
        with closing(sqlite3.connect(database, timeout=30)) as store, store:
            store.execute("BEGIN IMMEDIATE")  # two requests must not both go on from the same state
            store.execute("CREATE TABLE IF NOT EXISTS chats (id TEXT PRIMARY KEY, saved BLOB)")
            row = store.execute("SELECT saved FROM chats WHERE id = ?", (chat_id,)).fetchone()
            chat = emotions.conversation(row[0] if row else None)
            try:
                result = chat.add(turn)
            except (TypeError, ValueError) as error:
                return {"error": str(error)}, 400
            store.execute("REPLACE INTO chats VALUES (?, ?)", (chat_id, chat.to_bytes()))
        return result

    return app
