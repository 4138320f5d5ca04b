"""A program that passes for Claude Code and does nothing: the test fires its hooks, through the
real link script, and writes its transcript."""

import json
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from tests.support.server import Server
from tests.support.waiting import wait_for


def passing_for_claude(then: str) -> str:
    """A shell script that answers Dalang's probes, and otherwise runs `then`."""
    return f"""#!/bin/sh
case "$1" in
--version) echo "2.1.0 (Claude Code)" ;;
auth) echo '{{"loggedIn": true, "authMethod": "claude.ai"}}' ;;
*) {then} ;;
esac
"""


#: For `install_stand_in`: it takes messages. It first starts the repository's `job.sh`, if there
#: is one, as a command in the background.
TAKING_MESSAGES = (
    "[ -e job.sh ] && CLAUDE_CODE_EXECPATH=claude sh job.sh & "
    f"exec {sys.executable} -I -S {Path(__file__).with_name('input_box.py')}"
)


def install_stand_in(server: Server, then: str = "exec sleep 600") -> None:
    (cli := server.folder / "claude").write_text(passing_for_claude(then))
    cli.chmod(0o755)
    server.configure(agents={"claude": {"command": [str(cli)]}})


class StandIn:
    """One task's agent, which has just taken its prompt."""

    def __init__(
        self, server: Server, project: str, title: str = "Do it", task: dict[str, Any] | None = None
    ) -> None:
        self.server = server
        self.task = task or server.start_task(project, title, title=title, agent="claude")
        self.folder = server.home.runs / self.task["run_id"]
        self.transcript = server.folder / f"{self.task['id']}.jsonl"
        self.transcript.touch()
        wait_for(lambda: server.events(self.task, "run.launched"))
        self.fire("UserPromptSubmit", prompt=title)

    def fire(self, event: str, **fields: object) -> None:
        call = {"session_id": "one", "transcript_path": str(self.transcript), **fields}
        link = [sys.executable, "-I", "-S", self.server.home.bin / "link.py", "hook", self.folder]
        body = json.dumps({"hook_event_name": event, **call}).encode()
        subprocess.run(link, input=body, check=True)

    def append(self, text: str, file: Path | None = None) -> None:
        with (file or self.transcript).open("a") as transcript:
            transcript.write(text)


def reply_line(reply_id: str, model: str, tokens_in: int, tokens_out: int, **fields: object) -> str:
    usage = {"input_tokens": tokens_in, "output_tokens": tokens_out}
    message = {"id": reply_id, "model": model, "usage": usage}
    line = {"type": "assistant", "timestamp": datetime.now(UTC).isoformat(), "message": message}
    return json.dumps(line | fields) + "\n"
