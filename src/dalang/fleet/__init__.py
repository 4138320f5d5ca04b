"""Several machines, and servers reached over SSH."""

from dalang.core.areas import Area, Use

AREA = Area(
    __name__,
    features=("machines", "relay", "hosts"),
    settings={"relay": ".relay.settings", "hosts": ".hosts.settings"},
    is_optional=True,
    needs=("people",),
    tables=(
        *("memberships", "machine_invitations", "machine_peers", "synced_records"),
        *("task_claims", "task_leases", "task_offers", "accepted_offers", "relay_grants"),
        *("hosts", "host_audits", "host_errands", "host_samples", "host_hardenings"),
    ),
    paths=("/api/hub", "/api/machines", "/api/tasks/*/move", "/api/relay", "/api/hosts"),
    uses=[Use("runs", "kind", ["host"])],
)
