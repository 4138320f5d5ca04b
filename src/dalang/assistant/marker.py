"""Take `<<<ASK_USER:{…}>>>` out of text that arrives in pieces."""

import json
from dataclasses import dataclass

START, END = "<<<ASK_USER:", ">>>"
MOST_CHOICES = 4


@dataclass(frozen=True)
class Question:
    text: str
    choices: list[str]


def clean(text: str) -> str:
    """JSON can spell characters that no text may hold."""
    return text.encode(errors="replace").decode().replace("\0", "")


class MarkerFilter:
    """What it returns and finds depends only on the whole text, never on where that was split."""

    def __init__(self) -> None:
        self.question: Question | None = None
        self._held = ""  # may turn out to be a marker's start
        self._inside: list[str] | None = None
        self._quoted = self._escaped = False

    def feed(self, piece: str) -> str:
        """The text that is now known to be no part of a marker."""
        shown, rest = [], piece
        while rest:
            if self._inside is not None:
                rest = self._read_marker(self._inside, rest)
                continue
            before, started, rest = (self._held + rest).partition(START)
            held = 0 if started else _overlap(before)
            shown.append(before[: len(before) - held])
            self._held = before[len(before) - held :]
            if started:
                self._inside, self._quoted, self._escaped = [], False, False
        return "".join(shown)

    def close(self) -> str:
        """A marker that was cut off, or whose quotes do not match, is still not shown."""
        shown = ""
        if self._inside is not None:
            body, self._inside = "".join(self._inside), None
            self._take(body.rstrip("> \n"))
            shown = self.feed(body.rpartition(END)[2] if END in body else "")
        held, self._held = self._held, ""
        return shown + ("" if held.strip("<") else held)

    def _read_marker(self, inside: list[str], text: str) -> str:
        """Returns what follows the marker. Inside a JSON string, `>>>` does not end it."""
        for index, character in enumerate(text):
            inside.append(character)
            if self._escaped:
                self._escaped = False
            elif character == '"':
                self._quoted = not self._quoted
            elif self._quoted:
                self._escaped = character == "\\"
            elif character == ">" and "".join(inside[-len(END) :]) == END:
                self._take("".join(inside[: -len(END)]))
                self._inside = None
                return text[index + 1 :]
        return ""

    def _take(self, body: str) -> None:
        try:
            found = json.loads(body, strict=False)
        except (ValueError, RecursionError):
            return
        match found:
            case {"question": str(text)} if text.strip() and not self.question:
                offered = found.get("choices")
                choices = [
                    clean(str(choice))
                    for choice in (offered if isinstance(offered, list) else [])
                    if isinstance(choice, str | int | float) and str(choice).strip()
                ]
                self.question = Question(clean(text), choices[:MOST_CHOICES])


def _overlap(text: str) -> int:
    """How much of its end is the beginning of `START`."""
    if "<" not in text[-len(START) :]:
        return 0
    return next((size for size in range(len(START), 0, -1) if text.endswith(START[:size])), 0)
