"""A token plugin for websockify. Its own lets an open screen outlive the token."""

from __future__ import annotations

import base64
import json
import signal
import time

from websockify.token_plugins import JWTTokenApi


class ExpiringToken(JWTTokenApi):  # type: ignore[misc]
    def lookup(self, token: str) -> tuple[str, int] | None:
        target: tuple[str, int] | None = super().lookup(token)
        if target:
            claims = json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))
            # Each connection has a process of its own, which the alarm ends.
            signal.alarm(max(round(claims["exp"] - time.time()), 1))
        return target
