"""Put one case to the agent, and turn whatever happens into a decision."""

import json
from collections.abc import Sequence
from dataclasses import asdict

from dalang.automation.lead import evidence, verdicts
from dalang.automation.lead.cases import Case
from dalang.automation.lead.events import Consulted
from dalang.automation.lead.models import Decision, Result
from dalang.automation.lead.settings import LeadSettings
from dalang.automation.lead.switches import LEAD, agent_of, model_of
from dalang.base.prompts.api import load_prompts
from dalang.core.app import App
from dalang.core.errors import DalangError, Unavailable
from dalang.runs.runs.api import oneshot


async def consult(app: App, case: Case, earlier: Sequence[Decision] = ()) -> Decision:
    """Call this during a turn of the admission. The decision is not stored, nor acted on."""
    decision = _blank(app, case)
    consulted = Consulted(source=case.source, **case.subjects())
    await app.db.write(lambda uow: uow.record(consulted, LEAD))
    try:
        verdict = await oneshot.ask_for(app, await _shot(app, case, earlier), verdicts.Verdict)
        verdicts.judge(case, verdict, decision)
    except oneshot.InvalidReply as error:
        decision.void(Result.INVALID, f"{error.message}\n{error.reply}".strip())
    except oneshot.OneShotTimedOut as error:
        decision.void(Result.TIMED_OUT, error.message)
    except Unavailable:
        raise
    except DalangError as error:
        decision.void(Result.FAILED, error.message)
    return decision


async def _shot(app: App, case: Case, earlier: Sequence[Decision]) -> oneshot.OneShot:
    settings = app.settings.of(LeadSettings)
    facts, folder = await evidence.gather(app, case, earlier)
    prompt = (await load_prompts(case.project)).render(
        "lead/decide",
        question=_quoted(case.question),
        options=[
            " - ".join(map(_quoted, filter(None, (option.label, option.description))))
            for option in case.options
        ],
        min_choices=case.min_choices,
        max_choices=case.max_choices,
        actions=case.actions,
        evidence=json.dumps(facts, indent=1, ensure_ascii=False),
        seconds=round(settings.timeout),
        longest_decision=verdicts.LONGEST_DECISION,
        longest_reason=verdicts.LONGEST_REASON,
    )
    return oneshot.OneShot(
        purpose="lead",
        prompt=prompt,
        timeout=settings.timeout,
        readable=folder,
        subjects=case.subjects(),
        **settings.choice.model_dump(),
    )


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _blank(app: App, case: Case) -> Decision:
    return Decision(
        source=case.source,
        situation=case.situation,
        question_id=case.question_id,
        title=case.title,
        question=case.question,
        options=[asdict(option) for option in case.options],
        min_choices=case.min_choices,
        max_choices=case.max_choices,
        agent=agent_of(app.settings),
        model=model_of(app.settings),
        decision="",
        reason="",
        choices=[],
        references=[],
        notes=[],
        overrides=[],
        asked_at=app.clock(),
        **case.subjects(),
    )
