"""What the CLIs that run as TUIs have in common."""

from abc import abstractmethod
from pathlib import Path

from dalang.agents.probe import ProbedAdapter
from dalang.agents.session import LiveRun, Session
from dalang.agents.terminal.screen import Tui
from dalang.agents.terminal.session import TerminalSession


class TerminalAdapter(ProbedAdapter):
    has_turns = takes_instructions = reports_tools = reports_usage = has_dialogs = True

    @property
    @abstractmethod
    def tui(self) -> Tui: ...

    def session(self, run: LiveRun) -> Session:
        return TerminalSession(run, self.tui)

    def can_resume(self, conversation_id: str, transcript_path: str | None) -> bool:
        return transcript_path is not None and Path(transcript_path).is_file()
