from pathlib import Path

from dalang.assistant.jobseeker import admin_routes, job_files, machine_routes, routes
from dalang.assistant.jobseeker.settings import JobseekerSettings, is_on
from dalang.assistant.points import SERVICES, Service
from dalang.core.http import BODY_LIMITS, PUBLIC_ROUTERS, ROUTERS, BodyLimit
from dalang.core.plugins import Feature
from dalang.core.settings import SETTINGS

_TEXTS = Path(__file__).parent / "texts"

FEATURE = Feature(
    SETTINGS.add(JobseekerSettings),
    SERVICES.add(Service("jobseeker", is_on, _TEXTS / "scope.md", _TEXTS / "daily.md")),
    ROUTERS.add(admin_routes.router, admin_routes.gateway_router),
    PUBLIC_ROUTERS.add(routes.router, machine_routes.router),
    BODY_LIMITS.add(
        BodyLimit("/api/.+/applications/import", job_files.LARGEST_FILE, "Split the file.")
    ),
)
