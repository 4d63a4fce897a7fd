"""The date and time."""

from datetime import datetime

from plait.engine import Context
from plait.support.timezones import find_zone
from plait.tools.base import ToolNode, action


class Clock(ToolNode):
    """Tells the date and time in any time zone."""

    kind = "clock"
    title = "Clock"
    icon = "clock"

    @action()
    async def now(self, ctx: Context, timezone: str = "") -> str:
        """The current date and time. `timezone` is an IANA name such as Europe/Paris; optional."""
        zone = find_zone(timezone.strip() or ctx.run.options.timezone)
        now = datetime.now(zone)
        return f"{now:%A} {now.isoformat(timespec='seconds')} ({zone})"
