from fastapi import Request, Response

from dalang.core.access import RUN, allow, by_method, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp, CurrentPaging, listed, while_connected
from dalang.core.routing import Router
from dalang.runs.questions import hosts, intake, rules, service
from dalang.runs.questions.models import QuestionState
from dalang.runs.questions.schemas import Answer, HostRequest, KeyedAsk, QuestionOut
from dalang.runs.runs.api import DeliveryId

router = Router(tags=["questions"], access=by_method(Capability.RUNS_READ, Capability.RUNS_WRITE))


@router.get("/questions")
async def list_questions(
    app: CurrentApp,
    paging: CurrentPaging,
    response: Response,
    state: service.StateFilter = QuestionState.OPEN,
    project: str | None = None,
    task_id: str | None = None,
    run_id: str | None = None,
) -> list[QuestionOut]:
    """Oldest first."""
    page = await app.db.read(
        service.list_questions,
        paging,
        state=state,
        project=project,
        task_id=task_id,
        run_id=run_id,
    )
    return listed(response, page)


router.serve("GET /questions/{question_id}", service.show_question, name="get_question")


@router.post("/questions/{question_id}/answer")
async def answer_question(
    question_id: str, answer: Answer, app: CurrentApp, actor: CurrentActor
) -> QuestionOut:
    """Replies once the answer is stored. A question that has left the inbox gives 409."""
    return await service.answer_question(app, actor, question_id, answer.answers)


@router.post("/run/ask")
@allow(RUN)
async def ask_question(
    new: KeyedAsk, request: Request, app: CurrentApp, actor: CurrentActor
) -> QuestionOut:
    """From inside a run. Replies once it is answered, or with 409 once it is closed."""
    return await while_connected(request, intake.ask(app, actor, new, new.key))


@router.post("/run/host")
@allow(RUN)
async def ask_about_host(
    wanted: HostRequest, request: Request, key: DeliveryId, app: CurrentApp, actor: CurrentActor
) -> Response:
    """From a run's sandbox. Replies `allow` or `deny`, or with 204 once the question is closed."""
    allows = await while_connected(request, hosts.ask(app, actor, wanted.host, key))
    if allows is None:
        return Response(status_code=204)
    return Response("allow" if allows else "deny", media_type="text/plain")


router.serve(
    "GET /permission-rules",
    rules.list_rules,
    name="list_permission_rules",
    access=needs(Capability.PROJECTS_READ),
    description='What was allowed "always for this project".',
)
router.serve(
    "DELETE /permission-rules/{rule_id}",
    rules.remove_rule,
    name="remove_permission_rule",
    access=needs(Capability.PROJECTS_WRITE),
)
