"""The events that leave Dalang, and the only fields that they take along."""

import json

from dalang.core.events import LoggedEvent
from dalang.core.validation import Output

TEST = "webhook.test"


class WebhookEvent(Output):
    type: str
    description: str
    fields: list[str]
    """Beside `project_id`, `task_id` and `run_id`."""


# No task's text, question, prompt or command output is here: each can hold a secret.
_ENTRIES = (
    ("project.added", "A project was added.", ""),
    ("project.changed", "Its settings changed.", "fields"),
    ("project.removed", "It was removed, with its tasks.", ""),
    ("task.created", "A task was added.", "title"),
    ("task.many_arrived", "Sync brought many tasks, with no event for each.", "count"),
    ("task.changed", "A task was edited.", "fields"),
    ("task.approval_changed", "It may launch, or may no longer.", "approved"),
    ("task.flow_changed", "It follows another flow.", "before flow"),
    ("task.stage_changed", "It moved to another stage.", "before stage"),
    ("task.phase_reported", "Its agent finished or skipped a phase.", "phase state"),
    ("task.finished", "Its work is committed.", "end_commit"),
    ("task.deleted", "It was deleted.", ""),
    ("task.restored", "It was brought back.", ""),
    ("run.launched", "A run's process started.", "launch_id continuity"),
    ("run.status_changed", "Its status changed.", "status"),
    ("run.ended", "Its process ended.", "launch_id outcome exit_code"),
    ("question.opened", "A run needs a person.", "question_id kind"),
    ("question.answered", "It has its answer.", "question_id answered_in"),
    ("question.closed", "It needs no answer any more.", "question_id"),
    ("landing.changed", "A landing's state changed.", "landing_id state commit reverts"),
    ("cron.fired", "A cron job was due.", "job_id state"),
    ("crew.specialist_changed", "A specialist changed.", "crew_id prefix"),
    ("crew.mail_changed", "Mail was sent or received.", "crew_id mail_id state"),
    ("crew.issue_changed", "An issue was reported or resolved.", "crew_id issue_id"),
    ("card.created", "A card was added to the board.", "card_id title"),
    ("card.many_arrived", "Sync brought many cards, with no event for each.", "count"),
    ("card.changed", "A card was edited.", "card_id fields"),
    ("card.moved", "It was moved.", "card_id before column"),
    ("card.deleted", "It was deleted.", "card_id"),
    ("ticket.filed", "A ticket came into triage.", "ticket_id number"),
    ("ticket.changed", "It was decided on, or edited.", "ticket_id number state"),
    ("ticket.deleted", "It was deleted.", "ticket_id number"),
    ("portal.draft_changed", "A client's draft PRD came, or was decided on.", "chat_id state"),
    ("notification.raised", "You were notified.", "notification_id level title"),
)
CATALOG = {
    name: WebhookEvent(type=name, description=description, fields=fields.split())
    for name, description, fields in _ENTRIES
}


def matching(patterns: list[str]) -> list[str]:
    """The types that these types and `subject.*` patterns cover. No pattern covers all."""
    return [
        name
        for name in CATALOG
        if not patterns or name in patterns or f"{name.partition('.')[0]}.*" in patterns
    ]


def is_news(event: LoggedEvent) -> bool:
    return event.data.get("fields") != []


def envelope(event: LoggedEvent) -> str:
    own = {name: event.data.get(name) for name in CATALOG[event.type].fields}
    about = event.model_dump(include={"project_id", "task_id", "run_id"})
    head = {"type": event.type, "timestamp": event.time.isoformat(), "sequence": event.id}
    return json.dumps(head | {"actor": event.actor.partition(":")[0], "data": about | own})
