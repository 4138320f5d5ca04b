"""The hub's subjects, and which of them each machine's credential reaches.

A subject with a machine's name in the sender's place can be written by that machine alone, so
the subject says who is speaking, and no message has to be believed about that.
"""

from base64 import urlsafe_b64decode, urlsafe_b64encode

#: Key-value buckets. The first keeps the newest value of each key; the second, for one lease.
STORE, LIVE = "dalang", "dalang_live"
# The first word of a key in `STORE`.
RECORD, CLAIM, OFFER = "record", "claim", "offer"


def stream(bucket: str) -> str:
    return f"KV_{bucket}"


def subject(bucket: str, key: str) -> str:
    return f"$KV.{bucket}.{key}"


def inbox(machine: str) -> str:
    return f"_INBOX.{machine}"


def record_key(kind: str, key: str) -> str:
    """Encoded, since an email or a name may hold what a subject cannot."""
    return f"{RECORD}.{kind}.{urlsafe_b64encode(key.encode()).decode()}"


def parse_record_key(hub_key: str) -> tuple[str, str] | None:
    try:
        _, kind, encoded = hub_key.split(".")
        key = urlsafe_b64decode(encoded).decode()
    except ValueError:
        return None
    return (kind, key) if record_key(kind, key) == hub_key else None


def permissions(machine: str, *, makes_buckets: bool) -> dict[str, list[str]]:
    """As `nats-server` reads them. No machine can delete or purge a bucket."""
    publish = [
        *(subject(STORE, key) for key in (f"{RECORD}.>", f"{CLAIM}.*", f"{OFFER}.{machine}.*")),
        *(subject(LIVE, key) for key in (machine, f"{machine}.>")),
        f"dalang.from.{machine}.>",  # for every machine to hear
        f"dalang.to.*.{machine}.>",  # for one
    ]
    for name in map(stream, (STORE, LIVE)):
        verbs = ("INFO", "MSG.GET", *(("CREATE", "UPDATE") if makes_buckets else ()))
        publish += [f"$JS.API.STREAM.{verb}.{name}" for verb in verbs]
        publish += [f"$JS.API.CONSUMER.{verb}.{name}.>" for verb in ("CREATE", "MSG.NEXT")]
    subscribe = [f"{inbox(machine)}.>", "dalang.from.>", f"dalang.to.{machine}.>"]
    return {"publish": publish, "subscribe": subscribe}
