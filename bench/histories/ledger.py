"""What was written for each task, as the history knows it without asking Dalang."""

from dataclasses import dataclass, field


@dataclass
class Work:
    id: str
    #: The acts of its agent, and of the task that it was forked from.
    acts: list[str] = field(default_factory=list)
    #: The marks that a landing of it may bring.
    own: set[str] = field(default_factory=set)
    #: The marks that a landing of it must bring.
    due: set[str] = field(default_factory=set)
    #: The marks that must be recoverable.
    written: set[str] = field(default_factory=set)
    #: A person has let through what was held back.
    allowed: bool = False
    deleted: bool = False
