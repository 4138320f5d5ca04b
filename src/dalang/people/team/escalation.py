"""Handing a card's work to an agent, as a task that the card stays linked to."""

from dalang.core.actors import Actor
from dalang.core.errors import InvalidInput
from dalang.core.unit_of_work import UnitOfWork
from dalang.people.team.cards import announce, set_project, writable_card
from dalang.people.team.schemas import CardDetail, CardEscalation
from dalang.people.team.views import detail
from dalang.work.tasks.api import Flow, derive_task, living_task


def escalate(uow: UnitOfWork, actor: Actor, card_id: str, how: CardEscalation) -> CardDetail:
    """Asking again gives the same task, unless that was deleted."""
    card = writable_card(uow, actor, card_id)
    if not living_task(uow, card.task_id):
        card.task_id = None
    if how.project:
        set_project(uow, card, how.project)
    if card.task_id:
        return detail(uow, card)
    if card.project_id is None:
        raise InvalidInput(
            "This card has no project, and a task needs one. Name a project: the card moves there.",
            code="card_has_no_project",
        )
    flow = Flow(how.flow)
    task = derive_task(uow, actor, card.project_id, flow, how.priority, card.title, card.body)
    card.task_id = task.id
    return announce(uow, actor, card, "task")


def unlink(uow: UnitOfWork, actor: Actor, card_id: str) -> CardDetail:
    """The task stays."""
    card = writable_card(uow, actor, card_id)
    if card.task_id is None:
        return detail(uow, card)
    card.task_id = None
    return announce(uow, actor, card, "task")
