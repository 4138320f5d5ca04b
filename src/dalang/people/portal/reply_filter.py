"""The fourth guard: what a client must not be shown. Patterns are bounded, so it is linear."""

import html
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from dalang.people.portal.patterns import CODE, EMAIL, JARGON, PATH
from dalang.people.portal.project_names import OtherNames, any_of

Kind = Literal["code", "a path or an address", "an email", "jargon", "another project's name"]
_LEAKS: dict[Kind, str] = {"an email": EMAIL, "a path or an address": PATH, "code": CODE}
_LABELLED = re.compile(r"[\W\d]{0,12}\*\*([^*]{1,80})\*\*(:? .*|:?$)")
_EMPHASIS = re.compile(r"\\(?=[^\w\s])|\*|~~|(?<![^\W_])_{1,3}|_{1,3}(?![^\W_])")


@dataclass(frozen=True)
class Objection:
    kind: Kind
    found: str

    def __str__(self) -> str:
        return f"It holds {self.kind}: {self.found[:100]}"


class Screen:
    def __init__(self, own: Iterable[str], others: Iterable[str], allowed: Iterable[str]) -> None:
        exempt = [_normal(words) for words in (*own, *allowed)]
        self._exempt = re.compile(any_of(exempt), re.IGNORECASE)
        self._others = OtherNames(map(_normal, others))

    def objection_to(self, reply: str) -> Objection | None:
        return self._first(reply, {**_LEAKS, "jargon": JARGON})

    def leak_in(self, text: str) -> Objection | None:
        """For the team's own words, such as a task's title, where jargon does no harm."""
        return self._first(text, _LEAKS)

    def _first(self, text: str, patterns: dict[Kind, str]) -> Objection | None:
        # Both as it is written and as it will look: Markdown can split a word, and join it again.
        written = _normal(text)
        for view in dict.fromkeys([written, _as_shown(written)]):
            exempt = [found.span() for found in self._exempt.finditer(view)]
            searches = {kind: re.finditer(each, view) for kind, each in patterns.items()}
            searches["another project's name"] = self._others.named_in(view)
            for kind, matches in searches.items():
                for found in matches:
                    if not any(a <= found.start() and found.end() <= b for a, b in exempt):
                        return Objection(kind, found[0].strip())
        return None


def _as_shown(text: str) -> str:
    """A bold label at the start of a line stays bold, since `naming` goes by that."""
    lines = _normal(html.unescape(text)).split("\n")
    return "\n".join(
        f"**{_EMPHASIS.sub('', label[1])}** {_EMPHASIS.sub('', label[2])}"
        if (label := _LABELLED.match(line))
        else _EMPHASIS.sub("", line)
        for line in lines
    )


def _normal(text: str) -> str:
    """Without characters that take no room, and with look-alikes such as full-width ones folded."""
    folded = unicodedata.normalize("NFKC", text)
    if folded.isascii():
        return folded
    return "".join(each for each in folded if unicodedata.category(each) != "Cf")
