"""Finding other projects' names. One made of everyday words counts only where it is used as a name.

So with a project `shop`, "the shop opens at nine" passes, and "we did that for Shop" does not.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

_WORD = re.compile(r"[^\W_]+")
#: These scripts have no spaces, so a name in them has no edges to look for.
_SPACELESS = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_LETTER = rf"[^\W_{_SPACELESS}]"
_CONTEXT = 80

#: At the start of a sentence, or of a role such as "an Admin".
_CAPITAL_IS_USUAL = re.compile(r"(?:^|[.!?:|—–]|\d\)|\b[Aa]n? )[\W_]*$")
#: A heading, or the bold words that begin a line.
_IS_A_LABEL = re.compile(r"\W*#|[\W\d]{0,12}\*\*(?:\w[^*]{0,40})?$")
_A_PART_BEFORE = re.compile(r"(?i)\b(?:halaman|menu|tombol|tab|layar|fitur|bagian|kolom) \W{0,3}$")
_A_PART_AFTER = re.compile(r"(?i)\W{0,3} (?:page|screen|tab|button|menu|section|column|store)s?\b")
_PROJECT_BEFORE = re.compile(
    r"(?i)\b(?:(?:project|client|app) (?:called|named)|(?:another|other) (?:project|client)[,:]"
    r"|pro[yj]ek(?: lain,?| bernama)?|(?:aplikasi|klien) bernama) \W{0,3}$"
)
_PROJECT_AFTER = re.compile(
    r"(?i)\W{0,3} (?:is (?:another|a different|one of our)"
    r"|project\b(?! (?:goal|plan|manager|team|status|update|scope|timeline|budget|cost|risk)))"
)
_THEIRS_BEFORE = re.compile(r"(?i)\b(?:your|this|a|an|a new) \W{0,3}$")
_THEIRS_AFTER = re.compile(r"(?i)\W{0,3} (?:anda|kamu|ini|bapak|ibu)\b")


def any_of(names: Iterable[str]) -> str:
    """A pattern for whole names, the longest first, however their words are joined."""
    split = {tuple(words) for name in names if (words := _WORD.findall(name.lower()))}
    ordered = sorted(split, key=lambda words: (-len("".join(words)), words))
    spelt = "|".join(r"[\W_]{0,3}".join(map(re.escape, words)) for words in ordered)
    return rf"(?<!{_LETTER})(?:{spelt})(?!{_LETTER})" if spelt else "(?!)"


@cache
def _everyday_words() -> frozenset[str]:
    return frozenset(Path(__file__).with_name("everyday_words.txt").read_text("utf-8").split())


def _is_everyday(word: str) -> bool:
    if word.isascii() and (len(word) <= 2 or word.isdigit()):
        return True
    forms = {word, word.removesuffix("s"), word.removesuffix("es"), re.sub("ies$", "y", word)}
    return not forms.isdisjoint(_everyday_words())


class OtherNames:
    def __init__(self, names: Iterable[str]) -> None:
        by_kind: dict[bool, list[str]] = {True: [], False: []}
        for name in names:
            by_kind[all(map(_is_everyday, _WORD.findall(name.lower())))].append(name)
        self._distinctive = re.compile(any_of(by_kind[False]), re.IGNORECASE)
        self._everyday = re.compile(any_of(by_kind[True]), re.IGNORECASE)

    def named_in(self, text: str) -> Iterator[re.Match[str]]:
        yield from self._distinctive.finditer(text)
        yield from filter(_is_used_as_a_name, self._everyday.finditer(text))


def _is_used_as_a_name(found: re.Match[str]) -> bool:
    text, words = found.string, _WORD.findall(found[0])
    line = text[text.rfind("\n", 0, found.start()) + 1 : found.start()]
    before, after = line[-_CONTEXT:], text[found.end() : found.end() + _CONTEXT]
    is_theirs = _THEIRS_BEFORE.search(before) or _THEIRS_AFTER.match(after)
    if not is_theirs and (_PROJECT_BEFORE.search(before) or _PROJECT_AFTER.match(after)):
        return True
    if _IS_A_LABEL.match(line) or _A_PART_BEFORE.search(before) or _A_PART_AFTER.match(after):
        return False
    if len(words) > 1:  # as a slug, or with each word in capitals
        is_slug = " " not in found[0] and len(words[0]) > 2
        return is_slug or all(not word.islower() for word in words)
    is_capital = found[0][0].isupper() and len(found[0]) > 1
    return is_capital and not _CAPITAL_IS_USUAL.search(before)
