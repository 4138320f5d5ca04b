"""Any program as an agent: it reads `DALANG_PROMPT_FILE`, works, and exits."""

from pathlib import Path

from dalang.agents.base import Adapter, Launch, LaunchRequest, Readiness
from dalang.agents.probing import find_program, not_found


class CommandAdapter(Adapter):
    kind = "command"
    has_hooks = False

    async def probe(self, sandbox: Launch | None = None) -> Readiness:
        program = Path(self.command[0])
        if "/" in self.command[0] and not program.is_absolute():
            return Readiness(path=self.command[0])  # it is in the worktree, which is not made yet
        if path := find_program(self):
            return Readiness(path=path)
        return not_found(self, "Install it")

    async def prepare(self, request: LaunchRequest) -> Launch:
        chosen = {"DALANG_MODEL": request.model, "DALANG_EFFORT": request.effort}
        return Launch(self.command, {name: value for name, value in chosen.items() if value})
