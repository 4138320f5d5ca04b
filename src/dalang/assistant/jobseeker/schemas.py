import datetime as dt
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, StrictBool

from dalang.assistant.jobseeker.models import ApplicationStatus, LoginStatus
from dalang.assistant.schemas import Accepted, EpochSeconds, GatewayInput, address
from dalang.core.validation import ANY_CASE, TEXT, Input, Output, as_line

LONGEST_LINE = 500


def _in_utc(at: dt.datetime) -> dt.datetime:
    if not 1970 <= at.year < 3000:
        raise ValueError("is not a time of this age")
    return at if at.tzinfo else at.replace(tzinfo=dt.UTC)


#: May be blank, which scripts also send as null.
Line = Annotated[
    str,
    Field(max_length=LONGEST_LINE),
    TEXT,
    AfterValidator(as_line),
    BeforeValidator(lambda value: "" if value is None else value),
]
Lines = Annotated[list[Line], Field(max_length=100), BeforeValidator(lambda value: value or [])]
Slug = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9_.-]{0,49}$"), ANY_CASE]
Link = Annotated[str, Field(max_length=2000), TEXT, address("https", "http")]
JobUrl = Annotated[str, Field(max_length=2000, pattern=r"\S"), TEXT, address("https", "http")]
Moment = Annotated[dt.datetime, AfterValidator(_in_utc)]
Count = Annotated[int, Field(ge=0, le=1_000_000)]


class FromMachine(GatewayInput):
    user_id: Line = Field("", description="May be left out with a user's own token.")


class JobPosting(GatewayInput):
    job_url: JobUrl
    job_title: Line = ""
    company: Line = ""
    portal: Annotated[Line, ANY_CASE] = Field(
        "", description="Blank is the portal whose domain the address is on."
    )


class NewApplication(JobPosting, FromMachine):
    status: Annotated[Line, ANY_CASE] = Field("", description="`queued` or `submitted`.")


class StatusChange(FromMachine):
    id: Line = ""
    job_url: Annotated[str, Field(max_length=2000), TEXT] | None = None
    status: Annotated[Line, ANY_CASE] = Field(
        "", description="`submitted`, `failed`, `skipped` or `duplicate`."
    )


class ApplicationOut(Output):
    id: str
    user_id: str
    portal: str
    job_title: str
    job_url: str
    company: str
    status: ApplicationStatus
    applied_at: EpochSeconds | None
    created_at: EpochSeconds


class QuotaOut(Output):
    used_today: int
    limit_per_day: int
    remaining_today: int = Field(description="Never more than is left of the total.")
    window_days: int
    total_used: int
    total_limit: int


class ApplicationAccepted(Accepted):
    id: str
    status: ApplicationStatus
    quota: QuotaOut


class ApplicationUpdated(Output):
    updated: bool = True
    id: str


class Applications(Output):
    applications: list[ApplicationOut]


class WrappedApplications(Output):
    data: Applications


class JobFile(Input):
    content: Annotated[str, TEXT] = Field(
        description="CSV, whose header has a column for the job's address."
    )


class RefusedJob(Output):
    line: int
    reason: str


class JobsImported(Output):
    added: int
    duplicates: int
    refused: list[RefusedJob]
    ignored_columns: list[str]


class PortalChange(GatewayInput):
    """A field that is left out stays as it is."""

    name: Line = ""
    domain: Annotated[Line, ANY_CASE] = ""
    url: Link = ""
    marker_type: Literal["name", "name_contains_value"] = "name"
    marker_name: Line = Field(
        "", description="The cookie that shows a login. Machines skip a portal where it is blank."
    )
    marker_value: Line = ""
    enabled: bool = True
    sort_order: int = Field(0, ge=-(10**6), le=10**6)


class NewPortal(PortalChange):
    slug: Slug


class PortalOut(Output):
    slug: str
    name: str
    domain: str
    url: str
    marker_type: Literal["name", "name_contains_value"]
    marker_name: str
    marker_value: str
    enabled: bool
    sort_order: int


class Portals(Output):
    portals: list[PortalOut]


class LoginReport(FromMachine):
    portal: Slug
    status: Annotated[Line, ANY_CASE] = Field(
        "", description="`connected`, `disconnected`, `connecting` or `expired`."
    )
    display_name: Line | None = None
    connected_at: Moment | None = None
    verified_at: Moment | None = None
    note: Annotated[str, Field(max_length=5000), TEXT] | None = None


class PortalLoginOut(Output):
    portal: str
    name: str
    status: LoginStatus
    display_name: str | None
    verified_at: EpochSeconds | None


class JobWishes(GatewayInput):
    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    level: Line = ""
    levels: Lines = Field([])
    city: Line = ""
    province: Line = ""
    keywords: Lines = Field([])
    salary_min: int | None = Field(None, ge=0, le=10**12)
    work_type: Line = ""
    exclude_companies: Lines = Field([])


class JobProfile(GatewayInput):
    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    profile: JobWishes = Field(default_factory=JobWishes)
    selected_portal: list[Slug] = Field(
        [], max_length=100, description="The only portals that the agent may use. Empty is none."
    )
    photo_url: Link = ""
    cv_url: Link = ""


class ReportFigures(GatewayInput):
    """Scripts give the last three as names or as counts, and get back what they gave."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    applied: Count = 0
    failed: Count = 0
    quota_left: Count = 0
    portals_ok: Count | Lines = Field([])
    portals_expired: Count | Lines = Field([])
    no_match: StrictBool | Count | Lines = False


class NewReport(ReportFigures, FromMachine):
    date: dt.date | None = Field(None, description="By default today, in the configured zone.")


class ReportOut(ReportFigures):
    date: dt.date
    user_id: str
    created_at: EpochSeconds
