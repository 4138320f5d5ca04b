"""Try a subagent on a small repository with a known answer. Its report is only ever read."""

import re
import time
import tomllib
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from dalang.agents.base import Adapter
from dalang.agents.oneshot import Delegation
from dalang.agents.signals import SubagentFinished
from dalang.agents.subagents import TOOLS
from dalang.base.prompts.api import Prompts
from dalang.core.app import App
from dalang.core.errors import InvalidInput, NotFound, TooManyRequests
from dalang.runs.runs.api import choose_adapter, hooks, oneshot
from dalang.system.git import Git, fixed_identity
from dalang.work.subagents import assignment, service
from dalang.work.subagents.schemas import EvalCase, EvalRequest, EvalResult, Policy

CASE_SECONDS = 180
_HANDOFF = {
    "status": r"^\W*status\W+(done|partial)\b",
    "confidence": r"^\W*confidence\W+(high|medium|low)\b",
    "unchecked": r"^\W*unchecked\W+\w",
}


class _Case(EvalCase):
    files: dict[str, str]
    anchor: str
    expect: list[str]


@cache
def cases() -> dict[str, _Case]:
    text = Path(__file__).with_name("eval_cases.toml").read_text(encoding="utf-8")
    return {name: _Case(id=name, **case) for name, case in tomllib.loads(text).items()}


def list_cases() -> list[EvalCase]:
    return [EvalCase.model_validate(dict(case)) for case in cases().values()]


def score(case: _Case, report: str) -> dict[str, bool]:
    patterns = {
        **{f"finds {pattern}": pattern for pattern in case.expect},
        f"cites {case.anchor}": re.escape(case.anchor) + r":\d+",
        **_HANDOFF,
    }
    return {name: bool(re.search(p, report, re.I | re.M)) for name, p in patterns.items()}


async def run_case(app: App, case_id: str, how: EvalRequest) -> EvalResult:
    if not (case := cases().get(case_id)):
        raise NotFound(f"There is no case {case_id[:100]!r}. The cases: {', '.join(cases())}.")
    adapter = choose_adapter(app.settings, how.agent)
    if not adapter.subagents_since:
        raise InvalidInput(f"{adapter.name} has no subagents. Name a Claude Code or Codex agent.")
    if app.lock("eval").locked():
        raise TooManyRequests("A case is running, and they run one at a time. Wait for it.")
    async with app.lock("eval"):
        subagent = await app.db.read(service.show, case.subagent, how.project)
        # A writer puts its change in its report, so nothing that it wrote can be run.
        reader = subagent.model_copy(update={"policy": Policy.READ_ONLY})
        spec = assignment.specify(subagent.name, reader, Prompts(), TOOLS, ())
        spec = await assignment.fit(app, adapter, spec, None)
        began, problem = time.monotonic(), None
        with TemporaryDirectory(prefix="eval-", dir=app.home.scratch) as folder:
            delegation = Delegation(spec, Path(folder) / "hooks.jsonl")
            try:
                await _play(app, adapter, case, Path(folder) / "repo", delegation)
            except oneshot.OneShotFailed as failure:
                problem = failure.message
            report, model = _childs_report(adapter, delegation)
    if report is None:
        problem = problem or f"{adapter.name} never got a report from {spec.name}."
    checks = score(case, report or "")
    return EvalResult(
        **case.model_dump(include=set(EvalCase.model_fields)),
        agent=adapter.name,
        model=model or spec.model,
        definition_hash=subagent.definition_hash,
        passed=all(checks.values()),
        checks=checks,
        report=report,
        problem=problem,
        seconds=round(time.monotonic() - began, 1),
    )


async def _play(app: App, adapter: Adapter, case: _Case, repo: Path, child: Delegation) -> None:
    for name, text in case.files.items():
        (repo / name).parent.mkdir(parents=True, exist_ok=True)
        (repo / name).write_text(text, encoding="utf-8")
    git = Git(repo)
    await git.run("init", "--quiet", "--template=")
    await git.run("add", "--force", ".")
    await git.run("commit", "--quiet", "--no-gpg-sign", "--message=Start", env=fixed_identity())
    prompt = Prompts().render("subagents/eval", name=case.subagent, job=case.job, folder=str(repo))
    shot = oneshot.OneShot(purpose="eval", prompt=prompt, timeout=CASE_SECONDS, agent=adapter.name)
    await oneshot.ask(app, replace(shot, readable=repo, delegation=child))


def _childs_report(adapter: Adapter, child: Delegation) -> tuple[str | None, str | None]:
    """From the CLI's hook, not from the parent, which could improve on it. With its model."""
    for line in child.log.read_bytes().splitlines() if child.log.exists() else ():
        report = adapter.hooks.read(hooks.parse(line))
        is_child = report.subagent and report.subagent.name == child.spec.name
        if is_child and isinstance(report.signal, SubagentFinished):
            return report.signal.last_message[: oneshot.LONGEST_REPLY], report.model
    return None, None
