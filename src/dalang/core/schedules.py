"""When a job is due: a time of day, or a cron expression, in a named zone."""

import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

_TIME_OF_DAY = re.compile(r"(\d{1,2})(?:[:.](\d\d))? ?(?:([ap])\.?m\.?)?", re.IGNORECASE | re.ASCII)
_NAMED = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
}
_EXPECTED = "give a time such as 02:30, or five cron fields such as '30 2 * * 1-5'"


def expression(schedule: str) -> str:
    """Raises a ValueError that says what is wrong."""
    found = _TIME_OF_DAY.fullmatch(schedule)
    if found and (found[2] or found[3]):
        hour, minute, half = int(found[1]), int(found[2] or 0), (found[3] or "").lower()
        if minute > 59 or hour not in (range(1, 13) if half else range(24)):
            raise ValueError("is not a time of day")
        return f"{minute} {hour % 12 + 12 * (half == 'p') if half else hour} * * *"
    fields = _NAMED.get(schedule.lower(), schedule)
    if len(fields.split()) != 5:
        raise ValueError(_EXPECTED)
    return fields


def next_time(schedule: str, timezone: str, after: datetime) -> datetime:
    """A fixed time that daylight saving skips comes just after the jump; one it repeats, once."""
    from cronsim import CronSim, CronSimError

    try:
        times = CronSim(expression(schedule), after.astimezone(ZoneInfo(timezone)))
        # In the repeated hour, the wall clock's next match can be one that has already passed.
        return next(due for due in (each.astimezone(UTC) for each in times) if due > after)
    except CronSimError as error:
        raise ValueError(f"{str(error).lower()}; {_EXPECTED}") from None
    except StopIteration:
        raise ValueError("never comes") from None


def last_time(schedule: str, timezone: str, before: datetime) -> datetime:
    from cronsim import CronSim

    times = CronSim(expression(schedule), before.astimezone(ZoneInfo(timezone)), reverse=True)
    return next(due for due in (each.astimezone(UTC) for each in times) if due < before)


def checked_schedule(schedule: str) -> str:
    next_time(schedule, "UTC", datetime(2000, 1, 1, tzinfo=UTC))
    return schedule


def local_zone() -> str:
    from tzlocal import get_localzone_name

    return get_localzone_name() or "UTC"
