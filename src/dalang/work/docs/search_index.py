"""Listing and searching documents, from the files as they are now."""

import re
import unicodedata
from pathlib import Path

from dalang.work.docs import shelf
from dalang.work.docs.schemas import DocEntry

_ACCENTS = re.compile("[\u0300-\u036f]")
_MARKUP = re.compile(r"\]\([^)\s]*\)|[*`|#\[\]]")
_BEFORE, _LONGEST_EXCERPT = 30, 140


def search(checkout: Path, documents: list[str], query: str) -> list[DocEntry]:
    """Those with every word and "quoted phrase", the best first. With no words, all of them."""
    terms = [quoted or word for quoted, word in re.findall(r'"([^"]+)"|([^\s"]+)', _fold(query))]
    wanted, together = [_phrase(term) for term in terms], _phrase(" ".join(terms))
    found: list[tuple[tuple[int, int], DocEntry]] = []
    for file in filter(None, (shelf.read(checkout, path) for path in documents)):
        title, text = shelf.title_of(file), _fold(file.text or "") if wanted else ""
        name = _fold(f"{title} {file.path}")
        if all(term.search(name) or term.search(text) for term in wanted):
            in_name = sum(bool(term.search(name)) for term in wanted)
            in_text = sum(text.count(term) for term in terms)
            excerpt = _excerpt(file.text or "", text, [together, *wanted]) if wanted else None
            entry = DocEntry(path=file.path, title=title, excerpt=excerpt, notice=file.notice)
            found.append(((-in_name, -in_text), entry))
    return [entry for _, entry in sorted(found, key=lambda pair: pair[0])]


def _phrase(words: str) -> re.Pattern[str]:
    """It may be wrapped over lines."""
    return re.compile(r"\s+".join(map(re.escape, words.split())))


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))


def _excerpt(text: str, folded: str, wanted: list[re.Pattern[str]]) -> str | None:
    """Folding shifts letters, but no line, so the match is found again by its line."""
    match = next(filter(None, (term.search(folded) for term in wanted)), None)
    if match is None:
        return None
    number = folded.count("\n", 0, match.start())
    column = match.start() - folded.rfind("\n", 0, match.start()) - 1
    rest, start = text.split("\n", number)[-1], max(column - _BEFORE, 0)
    start = start and max(rest.find(" ", start, column), start)
    words = " ".join(_MARKUP.sub("", rest[start : start + _LONGEST_EXCERPT]).split())
    return f"…{words}" if start else words
