"""When a schedule runs."""

import re
from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError
from tzlocal import get_localzone_name

from polylib.errors import PolyscreenError

_SECONDS = {"": 1, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400}
_LONGEST = timedelta(days=100)  # Prefect plans no further ahead


def read_timing(
    cron: str | None, every: str | float | timedelta | None, timezone: str | None
) -> tuple[dict[str, Any], str]:
    """The timing for the runner, and in words."""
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
        return {"seconds": seconds}, f"every {timedelta(seconds=seconds)}".removesuffix(", 0:00:00")
    timezone = timezone or get_localzone_name() or "UTC"
    if timezone not in available_timezones():
        raise PolyscreenError(f"There is no time zone {timezone!r}. Give one like Europe/Berlin or UTC.")
    try:
        if len(cron.split()) != 5:
            raise CronSimError("It needs five fields: minute, hour, day, month and weekday")
        first = next(CronSim(cron, datetime.now(ZoneInfo(timezone))))
    except (CronSimError, StopIteration) as error:
        raise PolyscreenError(f"--cron cannot be {cron!r}. {str(error) or 'It never falls due'}.") from error
    words = f"at '{cron}' in {timezone}, next on {first:%a %Y-%m-%d %H:%M}"
    return {"cron": cron, "timezone": timezone}, words
