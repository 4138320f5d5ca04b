"""What a CLI needs inside Dalang's sandbox, where it gets a settings folder of its own.

The user's own folder would show their other conversations, and a hook that an agent wrote into it
would later run outside.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit


@dataclass(frozen=True)
class Needs:
    hosts: Sequence[str] = ()
    unreported: Sequence[str] = ()  # hosts that it asks for by itself, and does well without
    variables: Sequence[str] = ()  # patterns, of those that it inherits
    env: Mapping[str, str] = field(default_factory=dict)
    #: The user's files that it may read, each by the path at which it looks for it.
    links: Mapping[Path, Path] = field(default_factory=dict)
    files: Mapping[Path, str] = field(default_factory=dict)


def hosts_of(url: str) -> list[str]:
    """A model's address as an entry of the allowlist."""
    with suppress(ValueError):
        if (parts := urlsplit(url)).hostname:
            return [f"{parts.hostname}:{parts.port}" if parts.port else parts.hostname]
    return []
