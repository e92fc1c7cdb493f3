from dataclasses import dataclass
from functools import cached_property

from runtime.browser.pool import Browsers
from runtime.channels.conversations import Conversations
from runtime.guards.breakers import Breakers
from runtime.guards.rules import Rules
from runtime.home import Home
from runtime.library.loader import Loader
from runtime.models.fallback import Models
from runtime.settings import Settings
from workers.store import Store


@dataclass(frozen=True)
class Services:
    """What one process shares among all its turns, tasks and requests."""

    home: Home
    home_id: str
    settings: Settings
    store: Store
    loader: Loader
    models: Models

    @cached_property
    def rules(self) -> Rules:
        return Rules(self.settings.rules)

    @cached_property
    def breakers(self) -> Breakers:
        return Breakers(self.store, self.settings.breaker)

    @cached_property
    def browsers(self) -> Browsers:
        return Browsers(self.store, self.settings)

    @cached_property
    def conversations(self) -> Conversations:
        return Conversations(self.store, self.settings)
