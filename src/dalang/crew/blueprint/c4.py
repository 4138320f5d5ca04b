"""The Mermaid C4 diagrams in `architecture.md`: their elements, who uses whom, and colours."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

_DIAGRAM = re.compile(r"^(```mermaid[ \t]*\n\s*C4\w+\n.*?)^```", re.MULTILINE | re.DOTALL)
_ELEMENT = re.compile(
    r"^[ \t]*(?:Person|System|Container|Component)(?:Db|Queue)?(?:_Ext)?"
    r'\( *([\w-]{1,100}) *, *"([^"\n]{0,200})"',
    re.MULTILINE,
)
_RELATION = re.compile(
    r"^[ \t]*(BiRel|Rel_Back|Rel(?:_\w{1,5})?)\( *([\w-]{1,100}) *, *([\w-]{1,100})", re.MULTILINE
)


@dataclass(frozen=True)
class Model:
    labels: dict[str, str]
    #: Pairs of a user and what it uses.
    uses: list[tuple[str, str]]

    def dependents(self, used: set[str]) -> set[str]:
        found, new = set(used), used
        while new := {user for user, target in self.uses if target in new} - found:
            found |= new
        return found - used


def read_model(markdown: str) -> Model:
    source = "\n".join(_DIAGRAM.findall(markdown))
    relations = _RELATION.findall(source)
    forward = [(a, b) for kind, a, b in relations if kind != "Rel_Back"]
    backward = [(b, a) for kind, a, b in relations if kind in ("Rel_Back", "BiRel")]
    return Model(dict(_ELEMENT.findall(source)), forward + backward)


def coloured(markdown: str, colors: Mapping[str, str]) -> str:
    def restyle(diagram: re.Match[str]) -> str:
        styles = "".join(
            f'UpdateElementStyle({name}, $bgColor="{color}", $borderColor="{color}")\n'
            for name, _ in _ELEMENT.findall(diagram[1])
            if (color := colors.get(name))
        )
        return f"{diagram[1]}{styles}```"

    return _DIAGRAM.sub(restyle, markdown)
