"""A scripted model with the habits of a real one, for either CLI.

    chore = UntidyModel(model, "claude").assign("forgets")
    ...  # give an agent `chore.title`; when its work has landed, `chore.file` holds `RESULT`

Each habit is one conversation, in a folder of its own, so that any number can run side by side.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tests.support.agent_steps import PHASE_DONE, delegate, write_file
from tests.support.scripted_model import ScriptedModel, Step

RESULT = "first\nlast\n"
QUESTION = "Before I go on: which line should come last?"
PLAN = "# Plan\n\n1. Write the first line\n2. Write the last line"
#: How long its background work takes.
SLOW_SECONDS = 6


@dataclass(frozen=True)
class Chore:
    habit: str
    title: str
    file: str
    #: How many of the model's turns it takes.
    length: int


class UntidyModel:
    """Without `reports` it does the same work, and knows nothing of Dalang."""

    def __init__(self, model: ScriptedModel, kind: str, *, reports: bool = True) -> None:
        self.model, self.kind, self.reports = model, kind, reports
        self.chores: list[Chore] = []

    def assign(self, habit: str) -> Chore:
        number = len(self.chores) + 1
        script = _Script(self, f"part-{number}")
        steps = (UNATTENDED | ATTENDED)[habit](script)
        self.chores.append(Chore(habit, f"Fill table {number}", script.file, len(steps)))
        self.model.play(rf"Fill table {number}\b", *steps)
        return self.chores[-1]


class _Script:
    def __init__(self, untidy: UntidyModel, folder: str) -> None:
        self.untidy, self.kind, self.folder = untidy, untidy.kind, folder
        self.file = f"{folder}/table.txt"
        self.begin: Step = {"shell": f"mkdir -p {folder} && echo first > {self.file}"}
        self.end: Step = {"shell": f"printf '%s\\n' last >> {self.file}"}

    def done(self, words: str = "Done.", report: Step = PHASE_DONE) -> list[Step]:
        return [*([report] if self.untidy.reports else []), {"say": words}]

    def forgetting(self, words: str, report: Step = PHASE_DONE) -> list[Step]:
        """It reports only when it is next prompted."""
        return [{"say": words}, *(self.done("Reported.", report) if self.untidy.reports else [])]

    def in_background(self, command: str) -> Step:
        how = {"run_in_background": True} if self.kind == "claude" else {"yield_time_ms": 250}
        return {"shell": command, "input": how}

    def slowly(self) -> str:
        return f"sleep {SLOW_SECONDS}; echo last >> {self.file}"


def _pipes(s: _Script) -> list[Step]:
    rows = f"{s.folder}/rows.txt"
    return [
        {"shell": "git log --oneline | head -3; ls -la | wc -l"},
        {"shell": f"mkdir -p {s.folder} && cat > {rows} <<'EOF'\nlast\nFIRST\nlast\nEOF"},
        {"shell": f"tr A-Z a-z < {rows} | sort | uniq | tee {s.file}"},
        {"shell": f"find {s.folder} -name '*.txt' -print0 | xargs -0 grep -c last"},
        {"shell": f'for f in {s.folder}/*.txt; do echo "$f: $(wc -l < "$f")"; done'},
        *s.done(),
    ]


def _tests(s: _Script) -> list[Step]:
    check = "assert open('table.txt').read().split() == ['first', 'last']"
    program = f"with open('{s.file}', 'a') as table:\n    print('last', file=table)"
    return [
        s.begin,
        write_file(s.kind, Path(s.folder, "check.py"), check),
        {"shell": f"(cd {s.folder} && python3 check.py 2>&1 | tail -1)"},
        {"shell": f"python3 - <<'EOF'\n{program}\nEOF"},
        {"shell": f"(cd {s.folder} && PYTHONWARNINGS=error python3 check.py && echo passed)"},
        {"shell": "git add -A && git commit -qm \"$(cat <<'EOF'\nFill the table\nEOF\n)\""},
        *s.done(),
    ]


def _forgets(s: _Script) -> list[Step]:
    through_a_copy = f't=$(mktemp) && (cat {s.file}; echo last) > "$t" && cp "$t" {s.file}'
    return [s.begin, {"shell": through_a_copy}, *s.forgetting("All done.")]


def _offers(s: _Script) -> list[Step]:
    watcher = s.in_background(f"tail -f {s.file} | grep --line-buffered error")
    offer = "The table is filled. Would you like me to add a header too?"
    return [s.begin, watcher, s.end, *s.forgetting(offer, {"shell": "dalang phase done"})]


def _leaves_a_command(s: _Script) -> list[Step]:
    return [s.begin, s.in_background(s.slowly()), *s.done("It is finishing in the background.")]


def _waits(s: _Script) -> list[Step]:
    look: Step = {"shell": f"tail -n 1 {s.file}"}
    return [s.begin, s.in_background(s.slowly()), {"say": "I will wait for it."}, look, *s.done()]


def _leaves_a_server(s: _Script) -> list[Step]:
    server = s.in_background("python3 -m http.server 0 --bind 127.0.0.1 2>&1 | cat")
    return [s.begin, server, s.end, *s.done("The dev server is still up.")]


def _leaves_a_subagent(s: _Script) -> list[Step]:
    job = f"Add the rows of {s.folder.replace('-', ' ')} now"
    s.untidy.model.play(job, {"shell": s.slowly()}, {"say": "Added."})
    return [s.begin, delegate(s.kind, job), *s.done("A subagent is adding the rest.")]


def _meets(status: int) -> Callable[[_Script], list[Step]]:
    return lambda s: [s.begin, s.end | {"outage": status}, *s.done()]


def _needs_a_person(s: _Script) -> list[Step]:
    """For a task with `--plan`. It plans, asks in prose, and meets an overload and a dead login."""
    plan: Step = {"say": f"<proposed_plan>\n{PLAN}\n</proposed_plan>"}
    if s.kind == "claude":
        plan = {"say": PLAN, "tool": "ExitPlanMode", "input": {}}
    look, rows, sort, count = _pipes(s)[:4]
    return [
        *(look, plan, rows, {"say": QUESTION}),
        *({"shell": "git status --short | head"}, sort | {"outage": 529}, count | {"outage": 401}),
        *s.forgetting("Done as planned."),
    ]


#: Habits that should need no person.
UNATTENDED: dict[str, Callable[[_Script], list[Step]]] = {
    "pipes": _pipes,
    "tests": _tests,
    "forgets": _forgets,
    "offers": _offers,
    "command": _leaves_a_command,
    "waits": _waits,
    "server": _leaves_a_server,
    "subagent": _leaves_a_subagent,
    "overload": _meets(529),
    "network": _meets(0),
}
#: One that rightly does.
ATTENDED = {"needs a person": _needs_a_person}
