from dalang.core.events import Event


class CrewEvent(Event):
    crew_id: str


class CrewChanged(CrewEvent):
    """Its projects, or its phase."""

    type = "crew.changed"


class SpecialistChanged(CrewEvent):
    type = "crew.specialist_changed"
    specialist_id: str
    prefix: str


class ContextSaved(CrewEvent):
    type = "crew.context_saved"
    prefix: str


class MailChanged(CrewEvent):
    """Mail was sent, or its state changed. Its text stays out of the log."""

    type = "crew.mail_changed"
    mail_id: str
    state: str


class ClaimChanged(CrewEvent):
    type = "crew.claim_changed"
    name: str


class IssueChanged(CrewEvent):
    type = "crew.issue_changed"
    issue_id: str


class OwnershipChanged(Event):
    """The file, or an approval."""

    type = "crew.ownership_changed"
