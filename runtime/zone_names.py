"""Time zones as people type them."""

from zoneinfo import available_timezones

from intents.recurrence import zone_of
from intents.wording import suggest


def zone_name(name: str) -> str:
    """The zone's proper name, whatever the letter case; its city is enough."""
    try:
        return str(zone_of(name))
    except ValueError:
        known = {zone.lower(): zone for zone in available_timezones()}
        cities = {
            zone.rpartition("/")[2]: found for zone, found in sorted(known.items(), reverse=True) if "etc/" not in zone
        }
        if found := (cities | known).get(name.strip().lower().replace(" ", "_")):
            return found
        alike = known.values() if "/" in name else [zone.rpartition("/")[2] for zone in cities.values()]
        advice = nearest if (nearest := suggest(name, alike)).endswith("?") else " Write one such as Europe/Berlin"
        raise ValueError(f"there is no such time zone.{advice}") from None
