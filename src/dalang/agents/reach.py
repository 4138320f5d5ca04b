"""What an agent's commands and file tools may reach unasked, in words that fit every CLI."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

from dalang.core.home import write_private
from dalang.system.sandbox_view import Access, View

#: In a run's folder, and hidden from its commands: the scripts that confine them.
GATE_FOLDER = "gate"
#: In a run's folder: what its commands see in place of the temporary folders and `~/.cache`.
PRIVATE_FOLDER = "private"


@dataclass(frozen=True)
class Reach:
    view: View
    hosts: Sequence[str] = ()
    #: The user's checkout. An agent that writes there has mistaken the folder, so nobody is asked.
    checkout: Path | None = None
    temporary: Sequence[Path] = ()
    #: Before a folder and a command, these words run it in the run's sandbox, if it has one.
    enter: Sequence[str] = ()
    #: Before a command, these hide Dalang's secrets from it and change nothing else.
    hide: Sequence[str] = ()
    #: Where Dalang has no sandbox, and the CLI's own is sure to start.
    is_left_to_cli: bool = False
    #: The variables that it must then keep from commands.
    withheld: Sequence[str] = ()
    #: A temporary folder that the CLI and its commands both find at this path.
    exchange: Path | None = None
    #: Like `enter`, for a sandbox in which only planning documents can be written.
    enter_to_plan: Sequence[str] = ()

    def existing(self, access: Access) -> list[str]:
        entries = self.view.access.items()
        return [str(p) for p, given in entries if given is access and p != p.parent and p.exists()]


def install(package: str, name: str, to: Path, heading: str = "") -> Path:
    """A copy, since Dalang may be upgraded under a live run. `heading` follows its first line."""
    first, _, rest = resources.files(package).joinpath(name).read_text("utf-8").partition("\n")
    to.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_private(to, f"{first}\n{heading}{rest}", mode=0o700)
    return to
