from dalang.core.events import Event


class TerminalTyped(Event):
    """Once for each viewer, at its first key. What it typed is not in here."""

    type = "terminal.typed"
