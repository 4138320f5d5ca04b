import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass

from dalang.core.errors import Conflict

MOST_SHOWN = 20


@dataclass(frozen=True)
class Finding:
    #: What a person's allowance applies to. It changes when the facts do.
    key: str
    #: The fact and its remedy, for an agent or a person.
    text: str


class Refused(Conflict):
    """The work is at fault. With no `findings`, it is a fault that nobody can let through."""

    code = "work_refused"

    def __init__(self, message: str = "", findings: Sequence[Finding] = ()) -> None:
        self.findings = list(findings[:MOST_SHOWN])
        texts = list(dict.fromkeys(finding.text for finding in self.findings))
        if more := len(findings) - len(self.findings):
            texts.append(f"There are {more:,} more.")
        super().__init__(message or " ".join(texts))


def digest(*parts: str) -> str:
    """For a key, which must not give away a secret that it stands for."""
    return hashlib.sha256(os.fsencode("\0".join(parts))).hexdigest()[:16]
