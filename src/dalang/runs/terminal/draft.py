"""Follows a person's keys to know whether the agent's input box holds unsent text."""

import re
from dataclasses import dataclass, replace

_KEY = re.compile(
    r"""
      \x1b\[M...                             # a mouse report in the old encoding
    | \x1b\[[0-?]*[ -/]*[@-~]                # arrows, focus and device reports, paste brackets
    | \x1b[\]P_].*?(?:\x07|\x1b\\)           # colour and version reports
    | \x1bO. | \x1b[^\x1b]                   # function keys, and Alt with a key
    | [^\x00-\x1f\x7f]+                      # text
    | .
    """,
    re.VERBOSE | re.DOTALL,
)
# What a terminal says by itself: its focus, attributes, modes, size, cursor, colours and version.
_REPORTS = re.compile(
    rb"""(?:
      \x1b\[[IO] | \x1b\[[?>]?[0-9;]+(?:[cntR]|\$y)
    | \x1b\][0-9;]+rgb:[0-9a-f/]+(?:\x07|\x1b\\) | \x1bP>\|xterm\.js\([0-9.]+\)\x1b\\
    )*""",
    re.VERBOSE,
)
_PASTE_START, _PASTE_END = "\x1b[200~", "\x1b[201~"
_ENTER, _CTRL_C, _CTRL_U, _CTRL_W = "\r", "\x03", "\x15", "\x17"
_BACKSPACE = {"\x7f", "\x08"}
_NEW_LINE = {"\n", "\x1b\r"}
# Up, Ctrl-P, Ctrl-R and Ctrl-Y fill the box with text that we never saw.
_RECALL = {"\x1b[A", "\x1bOA", "\x10", "\x12", "\x19"}
_LONGEST_FOLLOWED = 4096


def is_typed(keys: bytes) -> bool:
    return not _REPORTS.fullmatch(keys)


@dataclass(frozen=True)
class Draft:
    """Where it cannot know, it errs towards "there is text": that only delays a message."""

    text: str = ""
    #: The box holds more than `text`, so erasing `text` does not empty it.
    unseen: bool = False
    pasting: bool = False

    @property
    def exists(self) -> bool:
        return self.unseen or bool(self.text)

    def after(self, keys: bytes) -> "Draft":
        draft = self
        for key in _KEY.findall(keys.decode(errors="replace")):
            draft = draft._press(key)
        return draft

    def _press(self, key: str) -> "Draft":
        if key in (_PASTE_START, _PASTE_END):
            return replace(self, pasting=key == _PASTE_START)
        if self.pasting or (key[0] >= " " and key not in _BACKSPACE):
            return self._add(key)
        if key in _NEW_LINE or (key == _ENTER and self.text.endswith("\\")):
            return self._add("\n")
        if key in (_ENTER, _CTRL_C):
            return Draft()
        if key == _CTRL_U:  # it erases one line
            return Draft(self.text.rpartition("\n")[0])
        if key in _BACKSPACE:
            return replace(self, text=self.text[:-1])
        if key == _CTRL_W:
            return replace(self, text=self.text.rstrip()[: self.text.rstrip().rfind(" ") + 1])
        if key in _RECALL:
            return replace(self, unseen=True)
        return self

    def _add(self, text: str) -> "Draft":
        whole = self.text + text
        unseen = self.unseen or len(whole) > _LONGEST_FOLLOWED
        return replace(self, text=whole[-_LONGEST_FOLLOWED:], unseen=unseen)
