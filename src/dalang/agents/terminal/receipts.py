"""Whether a prompt that an agent reports is the text that was typed for it."""

import re
import unicodedata

#: A text this long is in another by no accident, so a person's keys may have joined it.
_DISTINCTIVE = 40
_PASTE_TAGS = re.compile(r"<\\?/?pasted_content[^<>\n]{0,200}>")
_UNSEEN = ("Cc", "Cf", "Mn", "Zl", "Zp", "Zs")


def acknowledges(prompt: str, typed: str, *, follows_a_prompt: bool = False) -> bool:
    """With `follows_a_prompt`, an earlier one may have been sent again, in the lines above."""
    heard, ours = _visible(prompt), _visible(typed)
    if heard == ours or (len(ours) >= _DISTINCTIVE and ours in heard):
        return True
    last_lines = without_paste_tags(prompt).strip().split("\n")[-typed.strip().count("\n") - 1 :]
    return follows_a_prompt and _visible("".join(last_lines)) == ours


def without_paste_tags(text: str) -> str:
    return _PASTE_TAGS.sub("", text)


def _visible(text: str) -> str:
    """A CLI wraps a paste in tags, rewrites its white space, and drops invisible characters."""
    plain = unicodedata.normalize("NFKC", without_paste_tags(text))
    return "".join(sign for sign in plain if unicodedata.category(sign) not in _UNSEEN)
