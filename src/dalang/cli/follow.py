"""Follow tasks until they reach a goal or fail, telling their story and asking their questions."""

import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext

from dalang.cli import output, question_prompt
from dalang.cli.changes import Changes
from dalang.cli.client import Client, route
from dalang.cli.outcomes import Goal, failure, reached, standing
from dalang.cli.output import Json, say, wants_json
from dalang.core.errors import DalangError, Unavailable


class Follower:
    def __init__(
        self,
        client: Client,
        task_ids: Sequence[str],
        goal: Goal,
        *,
        quiet: bool = False,
        ask: bool = False,
        answer_with: Callable[[Json], None] | None = None,
    ) -> None:
        self._client, self._ids, self._goal = client, task_ids, goal
        self._quiet, self._ask, self._answer_with = quiet, ask, answer_with
        self._told: dict[str, object] = {}
        self._shown: set[str] = set()
        self._began = time.monotonic()

    def run(self, timeout: float | None = None) -> list[Json]:
        """The tasks as they ended, well or badly."""
        with Changes(self._client, lambda event: event["task_id"] in self._ids) as changes:
            while True:
                patience = None
                try:
                    tasks = [self._client.get(route("tasks", task_id)) for task_id in self._ids]
                    self._told.pop("server", None)
                    for task in tasks:
                        self._narrate(task)
                    if not (going := [task for task in tasks if not self._is_over(task)]):
                        return tasks
                    if self._attend_to_questions(going, changes):
                        continue
                except Unavailable:
                    self._tell("server", "waiting", "The server is away; the work goes on.")
                    patience = 1.0
                if timeout is not None:
                    left = self._began + timeout - time.monotonic()
                    if left <= 0:
                        raise DalangError(f"Timed out after {timeout:g} s.", code="timed_out")
                    patience = min(left, patience or 3600)
                with self._spinner():
                    changes.wait(patience)

    def _is_over(self, task: Json) -> bool:
        return reached(task, self._goal) or failure(task, self._goal) is not None

    def _attend_to_questions(self, going: list[Json], changes: Changes) -> bool:
        """Returns whether one was dealt with, so that the state is worth reading again."""
        if self._quiet and not (self._ask or self._answer_with):
            return False
        asked = [self._client.get("/questions", task_id=task["id"]) for task in going]
        for question in (question for questions in asked for question in questions):
            if self._ask and question["kind"] != "dialog" and question_prompt.can_ask():
                if not all(asked):
                    continue  # a prompt would hold up the news of the other tasks
                try:
                    question_prompt.ask_inline(self._client, question, changes)
                except EOFError:
                    self._ask = False
                return True
            if (asked_as := f"{question['id']} {question['reason']}") not in self._shown:
                self._shown.add(asked_as)
                if not self._quiet:
                    question_prompt.show_question(question)
                if self._answer_with:
                    self._answer_with(question)
        return False

    def _narrate(self, task: Json) -> None:
        note = "" if failure(task, self._goal) else _note(task, self._goal)
        if len(self._ids) > 1:
            note = f"{task['title']}: {note}" if note else task["title"]
        self._tell(task["id"], standing(task), note)

    def _tell(self, subject: str, word: str, note: str) -> None:
        if self._quiet or self._told.get(subject) == (word, note):
            return
        self._told[subject] = (word, note)
        minutes, seconds = divmod(int(time.monotonic() - self._began), 60)
        padding = " " * (12 - len(word)) if note else ""
        say((f"{minutes:2}:{seconds:02}  ", "dim"), output.state(word), padding, note)

    def _spinner(self) -> AbstractContextManager[object]:
        if self._quiet or not output.console().is_terminal:
            return nullcontext()
        hint = output.text(("Following", "dim"))
        return output.console().status(hint, spinner_style="dim", refresh_per_second=5, speed=0.4)


def conclude(task: Json, goal: Goal) -> None:
    """A followed task's end: the task for a script, and an error if it fell short."""
    if wants_json():
        output.print_json(task)
    if reason := failure(task, goal):
        raise DalangError(reason)


def _note(task: Json, goal: Goal) -> str:
    run, landing, word = task["run"], task["landing"], standing(task)
    if word == "no changes":
        return str(landing["reason"]) if landing else "There is nothing to land."
    if task["stage"] == "done":
        if word == "landed":
            target = landing["target"] or task["base_branch"]
            return f"on {target} as {(landing['commit'] or '')[:8]}{_remark(landing)}"
        if word == "repairing" and run and run["detail"]:
            return str(run["detail"])
        if landing:
            reason = str(landing["reason"] or "")
            # The output of the test that it is being repaired for would read as a new failure.
            return reason.partition("\n")[0] if word == "repairing" else reason
        is_unqueued = goal == "landed" and not (task["finishing"] or task["land_when_done"])
        hint = f". It is not in the merge queue: dalang task land {task['id']}"
        return f"on the branch {task['branch']}{hint if is_unqueued else ''}"
    if word == "idle" and not run["detail"]:
        words = f"{run['last_message']}\n{'':19}" if run["last_message"] else ""
        return f"{words}It stopped before finishing. Reply: dalang run send {run['id']} '...'"
    if word == "parked":
        return str(run["detail"] or f"To go on: dalang run resume {run['id']}")
    return str(run["detail"] or "") if run else ""


def _remark(landing: Json) -> str:
    """Its reason tells one thing at most, which need not be that it is unverified."""
    reason = (landing["reason"] or "").partition("\n")[0]
    if reason.startswith("Unverified"):
        return ", unverified: there is no test command"
    return ("" if landing["verified"] else ", unverified") + (reason and f". {reason}")
