"""The events that leave Dalang, and the only fields that they take along."""

import json

from pydantic import Field

from dalang.core.events import LoggedEvent
from dalang.core.validation import Output

TEST = "webhook.test"


class WebhookEvent(Output):
    type: str
    description: str
    fields: list[str] = Field(description="Beside `project_id`, `task_id` and `run_id`.")


# No task's text, question, prompt or command output is here: each can hold a secret.
_ENTRIES = (
    ("project.added", "A project was added.", ""),
    ("project.changed", "Its settings changed.", "fields"),
    ("project.removed", "It was removed, with its tasks.", ""),
    ("project.autopilot_changed", "Its autopilot was changed.", "enabled"),
    ("project.reviewer_changed", "Its reviewing agent was changed.", ""),
    ("task.created", "A task was added.", "title"),
    ("task.many_arrived", "Sync brought many tasks, with no event for each.", "count"),
    ("task.changed", "A task was edited.", "fields"),
    ("task.approval_changed", "It may launch, or may no longer.", "approved"),
    ("task.flow_changed", "It follows another flow.", "before flow"),
    ("task.stage_changed", "It moved to another stage.", "before stage"),
    ("task.phase_reported", "Its agent finished or skipped a phase.", "phase state"),
    ("task.finished", "Its work is committed.", "end_commit"),
    ("task.finish_failed", "Its work could not be committed.", ""),
    ("task.attempts_changed", "One of its attempts changed, or their ranking.", ""),
    ("task.escalated", "An audit's findings were decided on.", "follow_up_id"),
    ("task.taken_up", "This machine goes on with it, after another.", "source"),
    ("task.given_up", "Another machine goes on with it.", "machine"),
    ("task.deleted", "It was deleted.", ""),
    ("task.restored", "It was brought back.", ""),
    ("run.launched", "A run's process started.", "launch_id continuity"),
    ("run.status_changed", "Its status changed.", "status"),
    ("run.ended", "Its process ended.", "launch_id outcome exit_code"),
    ("run.goal_changed", "Its goal was checked.", "state"),
    ("run.deleted", "It was deleted.", ""),
    ("message.changed", "A message to a run was stored, or got further.", "message_id state"),
    ("question.opened", "A run needs a person.", "question_id kind"),
    ("question.answered", "It has its answer.", "question_id answered_in"),
    ("question.closed", "It needs no answer any more.", "question_id"),
    ("permission_rule.added", "A standing permission was given.", "rule_id"),
    ("permission_rule.removed", "It was taken back.", "rule_id"),
    ("worktree.created", "A worktree was made.", "worktree_id"),
    ("worktree.removed", "It was removed.", "worktree_id"),
    ("snapshot.taken", "A worktree was copied.", "snapshot_id commit reason"),
    ("snapshot.rewind_ended", "A rewind is over.", "snapshot_id undo_id"),
    ("preview.changed", "A task's preview started or ended.", "state"),
    ("review.comment_changed", "A comment was added, edited or deleted.", "comment_id"),
    ("review.agent_review_changed", "An agent's review got further.", "review_id state"),
    ("radar.conflict_found", "A task would conflict with other work.", "other_id"),
    ("landing.changed", "A landing's state changed.", "landing_id state commit reverts"),
    ("landing.policy_changed", "A project's landing policy changed.", ""),
    ("pull.changed", "A pull request changed.", "pull_id state"),
    ("git.operation_changed", "A git operation got further.", "operation_id state"),
    ("git.branch_deleted", "A branch was deleted.", "branch where commit"),
    ("changelog.written", "A changelog entry was written.", "entry_id"),
    ("changelog.deleted", "It was deleted.", "entry_id"),
    ("lead.opt_in_changed", "The lead was switched for a project.", "enabled"),
    ("lead.decided", "It made a decision.", "decision_id source result"),
    ("lead.overridden", "A person overruled it.", "decision_id"),
    ("lead.chain_changed", "A chain of its steps changed.", "chain_id state"),
    ("subagent.changed", "A subagent was added, edited or deleted.", "name"),
    ("subagent.orchestration_changed", "A flow's orchestration changed.", "flow"),
    ("usage.budget_changed", "A budget was set or removed.", "usd"),
    ("usage.braked", "A brake held a run.", "kind"),
    ("usage.limit_reached", "An agent reached its usage limit.", "agent"),
    ("cron.changed", "A cron job was added, edited or deleted.", "job_id"),
    ("cron.fired", "It was due.", "job_id state"),
    ("crew.changed", "A crew's projects or phase changed.", "crew_id"),
    ("crew.specialist_changed", "A specialist changed.", "crew_id prefix"),
    ("crew.mail_changed", "Mail was sent or received.", "crew_id mail_id state"),
    ("crew.issue_changed", "An issue was reported or resolved.", "crew_id issue_id"),
    ("crew.claim_changed", "A claim was made, renewed or ended.", "crew_id name"),
    ("crew.ownership_changed", "The ownership file or an approval changed.", ""),
    ("member.changed", "A member was added, renamed or removed.", "email removed"),
    ("card.created", "A card was added to the board.", "card_id title"),
    ("card.many_arrived", "Sync brought many cards, with no event for each.", "count"),
    ("card.changed", "A card was edited.", "card_id fields"),
    ("card.moved", "It was moved.", "card_id before column"),
    ("card.deleted", "It was deleted.", "card_id"),
    ("ticket.filed", "A ticket came into triage.", "ticket_id number"),
    ("ticket.changed", "It was decided on, or edited.", "ticket_id number state"),
    ("ticket.deleted", "It was deleted.", "ticket_id number"),
    ("ticket.desk_changed", "A project's desk changed.", "fields"),
    ("portal.grant_changed", "A client was given a project, or lost it.", "user_id granted"),
    ("portal.terms_changed", "A project's documents or quotas changed.", "fields"),
    ("portal.chat_started", "A client began a chat.", "chat_id kind"),
    ("portal.draft_changed", "A client's draft PRD came, or was decided on.", "chat_id state"),
    ("assistant.changed", "A user's assistant was set up, changed or removed.", "user_id"),
    ("assistant.daily_run_ended", "Its daily run is over.", "user_id error"),
    ("jobseeker.applications_changed", "A user's applications changed.", "user_id"),
    ("jobseeker.portal_changed", "A job portal was added, edited or removed.", "slug"),
    ("host.changed", "A host was added or edited.", "host_id"),
    ("host.trusted", "Its key was pinned.", "host_id fingerprint"),
    ("host.state_changed", "Its health changed.", "host_id state"),
    ("host.audited", "It was audited.", "host_id failed"),
    ("host.hardening_changed", "A hardening began or ended.", "host_id hardening_id state"),
    ("host.removed", "It was removed.", "host_id"),
    ("machine.membership_changed", "This machine joined a hub, or left it.", "joined"),
    ("machine.link_changed", "Its link to the hub changed.", "connected"),
    ("machine.invited", "A machine was invited.", "name"),
    ("machine.peer_changed", "It came, went or changed its terms.", "name online"),
    ("machine.revoked", "It was cut off.", "name"),
    ("relay.granted", "A machine was given a grant here.", "machine capabilities logs"),
    ("relay.grant_ended", "Its grant ended.", "machine"),
    ("user.added", "A user was added.", "user_id role"),
    ("user.changed", "Their account changed.", "user_id role disabled fields"),
    ("user.removed", "They were removed.", "user_id"),
    ("token.added", "A token was made.", "token_id name user_id capabilities"),
    ("token.revoked", "It was revoked.", "token_id name"),
    ("session.opened", "A browser signed in.", "session_id"),
    ("session.ended", "It was signed out.", "session_id"),
    ("setting.changed", "A setting was changed.", "key"),
    ("update.finished", "The server is back after an update.", "ok version"),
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
