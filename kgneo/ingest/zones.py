"""Time zones, by name or by offset."""

import datetime
import re
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from kgneo.errors import InputError
from kgneo.language.messages import message

UTC = "UTC"
_OFFSET = re.compile(r"(?:UTC|GMT)?([+-])(0?\d|1[0-4])(?::?([0-5]\d))?", re.IGNORECASE | re.ASCII)


def zone_name(given: str) -> str:
    """The spelling that Python and Neo4j both read: `UTC+8` gives `+08:00`."""
    given = given.strip()
    if given.upper() in (UTC, "GMT", "Z"):
        return UTC
    if offset := _OFFSET.fullmatch(given):
        return f"{offset[1]}{int(offset[2]):02}:{offset[3] or '00'}"
    try:
        # An abbreviation such as CST or EST names several zones, or leaves out summer time.
        if "/" in given:
            return ZoneInfo(given).key
    except (ZoneInfoNotFoundError, ValueError, OSError):
        pass
    raise InputError(message("reading.unknown_zone", zone=given))


def time_zone(given: str | None) -> datetime.tzinfo:
    name = zone_name(given or UTC)
    return (
        ZoneInfo(name)
        if "/" in name
        else datetime.datetime.strptime(name.replace(UTC, "Z"), "%z").tzinfo or datetime.UTC
    )
