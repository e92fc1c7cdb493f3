from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from intents.recurrence import zone_of
from runtime.zone_names import zone_name


class Clock:
    """Stands still unless it is moved. It starts on Monday 7 January 2030, at 09:00 UTC."""

    def __init__(self) -> None:
        self.zone = "UTC"
        self._instant = datetime(2030, 1, 7, 9, tzinfo=UTC)

    @property
    def now(self) -> datetime:
        return self._instant.astimezone(zone_of(self.zone))

    def set(self, when: str | datetime | None = None, zone: str | None = None) -> None:
        """Set the time, the user's zone, or both. A time with no offset is in the zone."""
        when = datetime.fromisoformat(when) if isinstance(when, str) else when
        if zone is None and when is not None and isinstance(when.tzinfo, ZoneInfo):
            zone = when.tzinfo.key
        self.zone = zone_name(zone or self.zone)
        if when is not None:
            self._instant = (when if when.tzinfo else when.replace(tzinfo=zone_of(self.zone))).astimezone(UTC)

    def advance(self, *, days: float = 0, hours: float = 0, minutes: float = 0, seconds: float = 0) -> None:
        """Let real time pass, so a day is 24 hours even when the clocks change. No schedule fires."""
        self._instant += timedelta(days=days, hours=hours, minutes=minutes, seconds=seconds)
