"""A person's side of one task's run: its inbox, its messages and its keyboard."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from tests.support.server import Server
from tests.support.waiting import wait_for

Json = dict[str, Any]


class Talk:
    def __init__(self, server: Server, task: Json) -> None:
        self.server, self.task, self.run_id = server, task, task["run_id"]
        self.path, self.pane = f"/runs/{self.run_id}", f"=run-{self.run_id}:"

    def until(self, condition: Callable[[], Any]) -> Any:
        return wait_for(
            condition,
            lambda: f"{self.run()}\n{self.questions('all')}\n{self.states()}\n{self.screen()}",
        )

    def run(self) -> Json:
        return self.server.get(self.path)

    def wait_status(self, status: str) -> None:
        self.until(lambda: self.run()["status"] == status)

    def questions(self, state: str = "open") -> list[Json]:
        return self.server.get("/questions", run_id=self.run_id, state=state)

    def question(self) -> Json:
        """The run's one open question, once there is one."""
        [question] = self.until(self.questions)
        return question

    def answer(self, question: Json, *answers: str) -> Json:
        return self.server.post(f"/questions/{question['id']}/answer", answers=answers)

    def wait_question(self, question: Json, **fields: object) -> Json:
        return self._wait(f"/questions/{question['id']}", fields)

    def send(self, text: str) -> Json:
        return self.server.post(f"{self.path}/messages", text=text)

    def conversation(self, **span: object) -> list[Json]:
        return self.server.get(f"{self.path}/conversation", **span)

    def states(self) -> list[tuple[str, str | None]]:
        return [(m["state"], m["reason"]) for m in self.server.get(f"{self.path}/messages")][::-1]

    def wait_message(self, message: Json, state: str) -> Json:
        return self._wait(f"{self.path}/messages/{message['id']}", {"state": state})

    def screen(self) -> str:
        return self.server.tmux("capture-pane", "-p", "-J", "-t", self.pane)

    def wait_screen(self, text: str) -> None:
        self.until(lambda: text in self.screen())

    def press(self, *keys: str) -> None:
        self.server.tmux("send-keys", "-t", self.pane, *keys)

    def type_line(self, text: str) -> None:
        """Enter comes apart from the text, or a CLI would take the two for one paste."""
        self.press("-l", text)
        self.wait_screen(text)
        self.press("End", "Enter")

    def clear(self, shown: str) -> None:
        """`/clear`, until this text is gone. Codex refuses it just after its turn's last hook."""

        def is_gone() -> bool:
            return shown not in self.screen()

        for refusals in range(5):
            self.press("-l", "/clear")
            self.until(lambda: re.search(r"[❯›]\s/clear", self.screen()))
            self.press("End", "Enter")
            self.until(lambda n=refusals: is_gone() or self.screen().count("is disabled") > n)
            if is_gone():
                return
        raise AssertionError(self.screen())

    def choose(self, key: str, shown: str, until: Callable[[], object] | None = None) -> None:
        """Answer the dialog that shows this text. It may ignore keys for its first moments."""
        self.wait_screen(shown)
        for _ in range(10):
            self.press(key)
            with suppress(AssertionError):
                wait_for(until or (lambda: shown not in self.screen()), timeout=4)
                return
        raise AssertionError(self.screen())

    def _wait(self, path: str, fields: Json) -> Json:
        def matching() -> Json | None:
            found = self.server.get(path)
            return found if fields.items() <= found.items() else None

        return self.until(matching)
