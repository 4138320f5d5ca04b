"""A personal Hermes agent for each end user: chat, realtime, files, screen and daily run."""

from dalang.core.areas import Area

AREA = Area(
    __name__,
    features=("", "jobseeker"),
    settings={"assistant": ".settings", "jobseeker": ".jobseeker.settings"},
    is_optional=True,
    # Not job_portals, which has rows in every home.
    tables=(
        *("assistants", "assistant_turns", "assistant_outbox", "assistant_uploads"),
        *("job_applications", "job_portal_logins", "job_profiles", "job_reports"),
    ),
    paths=(
        *("/api/assistants", "/api/assistant-gateway", "/api/job-portals", "/api/v1", "/v1"),
        *("/connection", "/assistant"),
    ),
    variables=(
        *("HERMES_API_URL", "HERMES_API_KEY", "HERMES_INTERNAL_TOKEN", "CENTRIFUGO_URL"),
        *("CENTRIFUGO_API_KEY", "CENTRIFUGO_TOKEN_SECRET", "REALTIME_CHANNEL_PREFIX"),
        *("VNC_JWT_SECRET", "UPLOAD_DIR", "SCOPE_SYSTEM_PROMPT"),
    ),
    is_public=True,
)
