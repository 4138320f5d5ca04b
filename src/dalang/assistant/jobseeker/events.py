from dalang.core.events import Event


class ApplicationsChanged(Event):
    type = "jobseeker.applications_changed"
    user_id: str


class PortalChanged(Event):
    type = "jobseeker.portal_changed"
    slug: str
