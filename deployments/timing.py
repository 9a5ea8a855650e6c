"""When a schedule runs."""

import re
from datetime import datetime, timedelta
from typing import Any
from zoneinfo import available_timezones

from tzlocal import get_localzone_name

from polylib.errors import PolyscreenError
from polylib.tasks.engine.prefect_settings import import_prefect

_SECONDS = {"": 1, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400}
_LONGEST = timedelta(days=100)  # Prefect plans no further ahead


def read_timing(
    cron: str | None, every: str | float | timedelta | None, timezone: str | None
) -> dict[str, Any]:
    """Check the options. The result has either ``seconds``, or ``cron`` and ``timezone``."""
    if (cron is None) == (every is None):
        raise PolyscreenError("Give either --cron, such as '0 6 * * *', or --every, such as 6h.")
    if cron is None:
        if timezone:
            raise PolyscreenError("--timezone goes with --cron. An interval counts from the start.")
        text = str(every.total_seconds() if isinstance(every, timedelta) else every)
        match = re.fullmatch(r"(\d+\.?\d*)\s*(s|m|min|h|d|)", text.strip().lower())
        seconds = float(match[1]) * _SECONDS[match[2]] if match else 0
        if not 1 <= seconds <= _LONGEST.total_seconds():
            raise PolyscreenError(f"--every cannot be {text!r}. Give 1s to 100d, such as 90s, 30m, 6h or 1d.")
        return {"seconds": seconds}
    timezone = timezone or get_localzone_name() or "UTC"
    if timezone not in available_timezones():
        raise PolyscreenError(f"There is no time zone {timezone!r}. Give one like Europe/Berlin or UTC.")
    if len(cron.split()) != 5:
        raise PolyscreenError(
            f"--cron cannot be {cron!r}. It needs five fields: minute, hour, day, month and weekday."
        )
    next_run(cron, timezone)
    return {"cron": cron, "timezone": timezone}


def in_words(timing: dict[str, Any]) -> str:
    if "cron" not in timing:
        return f"every {timedelta(seconds=timing['seconds'])}".removesuffix(", 0:00:00")
    return f"at '{timing['cron']}' in {timing['timezone']}, next on {next_run(**timing):%a %Y-%m-%d %H:%M}"


def next_run(cron: str, timezone: str, after: datetime | None = None) -> datetime:
    """Prefect's own scheduler is asked, since cron libraries disagree on what some expressions mean."""
    import_prefect()
    from prefect.server.schemas.schedules import CronSchedule

    try:
        # The public `get_dates` only wraps this in a coroutine, which a notebook could not run from here.
        return next(CronSchedule(cron=cron, timezone=timezone)._get_dates_generator(n=1, start=after))
    except (ValueError, StopIteration) as error:
        raise PolyscreenError(
            f"--cron cannot be {cron!r}. A field is not valid, or it never falls due."
        ) from error
