"""Time zones by name."""

from functools import cache, lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from plait.support.errors import Problem, Refused, shorten


@lru_cache(maxsize=64)
def find_zone(name: str) -> ZoneInfo:
    """The zone with this IANA name, or this city in its name, in any letter case."""
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        typed = name.strip().lower().replace(" ", "_")
        for known in sorted(available_timezones()):
            if typed in (known.lower(), known.lower().rpartition("/")[2]):
                return ZoneInfo(known)
    remedy = "Use an IANA name such as Europe/Paris."
    raise Refused(Problem(f"There is no time zone '{shorten(name)}'.", remedy))


@cache
def local_zone_name() -> str:
    from tzlocal import get_localzone_name

    try:
        return find_zone(get_localzone_name() or "UTC").key
    except (LookupError, ValueError, Refused):  # Containers often have no zone, or two.
        return "UTC"
