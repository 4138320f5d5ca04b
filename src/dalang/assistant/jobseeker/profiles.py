"""What a user is looking for, and where."""

from dalang.assistant.callers import require_member
from dalang.assistant.jobseeker import portals
from dalang.assistant.jobseeker.models import JobPortal, SeekerProfile
from dalang.assistant.jobseeker.schemas import JobProfile
from dalang.core.errors import InvalidInput
from dalang.core.unit_of_work import UnitOfWork


def profile_of(uow: UnitOfWork, user_id: str) -> JobProfile:
    """A portal that an admin has turned off counts as not selected."""
    stored = uow.session.get(SeekerProfile, user_id)
    profile = JobProfile.model_validate(stored.content if stored else {})
    usable = {portal.slug for portal in portals.enabled(uow)}
    profile.selected_portal = [
        slug for slug in dict.fromkeys(profile.selected_portal) if slug in usable
    ]
    return profile


def save(uow: UnitOfWork, user_id: str, change: JobProfile) -> JobProfile:
    require_member(uow, user_id)
    for slug in change.selected_portal:
        if not uow.session.get(JobPortal, slug):
            raise InvalidInput(f"selected_portal: there is no portal {slug!r}.")
    stored = uow.session.get(SeekerProfile, user_id) or SeekerProfile(user_id=user_id, content={})
    stored.content = stored.content | change.model_dump(include=change.model_fields_set)
    uow.add(stored)
    return profile_of(uow, user_id)
