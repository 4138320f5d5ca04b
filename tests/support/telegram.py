"""A stand-in for Telegram's Bot API, on loopback, with its documented limits."""

import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl

from tests.support.waiting import wait_for

BOT_TOKEN = "123456:" + "stand-in_" * 4
OWNER, GROUP = 1001, -500


class ApiError(Exception):
    def __init__(self, status, description, **parameters):
        self.status = status
        self.body = {"ok": False, "error_code": status, "description": description}
        self.body |= {"parameters": parameters} if parameters else {}


def _check_length(text, least, most):
    if not least <= len(text.encode("utf-16-le")) // 2 <= most:
        raise ApiError(400, "Bad Request: message is too long" if text else "Bad Request: empty")


def _user(user_id):
    return {"id": user_id, "is_bot": False, "first_name": f"User {user_id}"}


def _chat(chat_id):
    return {"id": chat_id, "type": "private" if chat_id > 0 else "group"}


class Telegram:
    def __init__(self):
        #: Every request as (method, fields, time); the messages that the chats show.
        self.calls, self.messages = [], []
        #: One for each `sendMessage`: seconds for a 429, an error, or an event to wait for.
        self.troubles = []
        self._updates, self._ids, self._changed = [], count(1), threading.Condition()
        self._offset, self._is_closed = 0, False
        stand_in = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers.get("content-length") or 0))
                status, reply = stand_in._answer(self.path, dict(parse_qsl(body.decode())))
                with suppress(OSError):
                    self.send_response(status)
                    self.send_header("Content-Type", "application/json")
                    self.end_headers()
                    self.wfile.write(json.dumps(reply).encode())

            def log_message(self, *_):
                pass

        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=[0.05], daemon=True).start()

    def close(self):
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
        self._http.shutdown()
        self._http.server_close()

    def connect(self, server):
        """Make it the bot of a running server."""
        server.call("PUT", "/settings/telegram.api_url", json={"value": self.url})
        server.call(
            "PATCH", "/telegram", json={"bot_token": BOT_TOKEN, "allowed_user_ids": [OWNER]}
        )
        wait_for(lambda: self.called("getUpdates"), lambda: server.get("/telegram"))

    def forget_offset(self):
        """As if no poll had confirmed any update."""
        self._offset = 0

    # What people do.

    def write(self, text, user=OWNER, chat=None, replying_to=None):
        message = {"message_id": next(self._ids), "date": 1, "chat": _chat(chat or user)}
        message |= {"from": _user(user), "text": text}
        self._update(message=message | ({"reply_to_message": replying_to} if replying_to else {}))

    def tap(self, message, label, user=OWNER):
        [data] = [b["callback_data"] for b in message["buttons"] if b["text"] == label]
        tap = {"id": str(next(self._ids)), "from": _user(user), "chat_instance": "1"}
        self._update(callback_query=tap | {"message": message, "data": data})
        return tap["id"]

    def toast(self, tap_id):
        def answers():
            return [
                f for f in self.called("answerCallbackQuery") if f["callback_query_id"] == tap_id
            ]

        return wait_for(answers)[0].get("text", "")

    def shown(self, text):
        return [message for message in self.messages if text in message["text"]]

    def wait(self, text):
        return wait_for(lambda: self.shown(text), lambda: f"{text!r} in {self.messages}")[-1]

    def ask(self, text):
        """The next message, after writing this."""
        before = len(self.messages)
        self.write(text)
        return wait_for(lambda: self.messages[before:], f"an answer to {text!r}")[0]["text"]

    def called(self, method):
        return [fields for name, fields, _ in self.calls if name == method]

    def _update(self, **content):
        with self._changed:
            self._updates.append({"update_id": next(self._ids), **content})
            self._changed.notify_all()

    # The API.

    def _answer(self, path, fields):
        _, token, method = path.split("/")
        try:
            if token != f"bot{BOT_TOKEN}":
                raise ApiError(401, "Unauthorized")
            self.calls.append((method, fields, time.time()))
            return 200, {"ok": True, "result": getattr(self, method)(**fields)}
        except ApiError as error:
            return error.status, error.body

    def getMe(self):
        return {"id": 123456, "is_bot": True, "first_name": "Dalang", "username": "dalang_bot"}

    def getUpdates(self, offset=0, timeout=0, **_):
        with self._changed:
            self._offset = offset = max(self._offset, int(offset))

            def news():
                return [each for each in self._updates if each["update_id"] >= offset]

            self._changed.wait_for(lambda: news() or self._is_closed, int(timeout))
            return news()[:100]

    def sendMessage(self, chat_id, text="", reply_markup='{"inline_keyboard": []}', **_):
        _check_length(text.strip(), 1, 4096)
        buttons = [button for row in json.loads(reply_markup)["inline_keyboard"] for button in row]
        if not all(1 <= len(button["callback_data"].encode()) <= 64 for button in buttons):
            raise ApiError(400, "Bad Request: BUTTON_DATA_INVALID")
        trouble = self.troubles.pop(0) if self.troubles else None
        if isinstance(trouble, ApiError):
            raise trouble
        if isinstance(trouble, int):
            raise ApiError(429, f"Too Many Requests: retry after {trouble}", retry_after=trouble)
        message = {"message_id": next(self._ids), "date": 1, "chat": _chat(int(chat_id))}
        self.messages.append(message | {"text": text, "buttons": buttons, "at": time.time()})
        if trouble:
            trouble.wait(60)
        return message

    def editMessageText(self, message_id, text, **_):
        _check_length(text, 1, 4096)
        [message] = [each for each in self.messages if each["message_id"] == int(message_id)]
        message["edited"] = text
        return True

    def answerCallbackQuery(self, callback_query_id, text=""):
        _check_length(text, 0, 200)
        return True

    def sendChatAction(self, **_):
        return True
