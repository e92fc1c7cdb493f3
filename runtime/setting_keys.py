"""Each setting, with its default and what it may be. docs/settings.md describes them."""

from typing import Annotated, Any, Literal, Self

import tzlocal
from pydantic import (
    AfterValidator,
    AliasChoices,
    Field,
    HttpUrl,
    PositiveFloat,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, PydanticBaseSettingsSource, SettingsConfigDict

from intents.base import Value
from intents.workflow import Name
from runtime.guards.options import AS_WRITTEN, BreakerOptions, Budgets, Price, RoleOptions, Rule
from runtime.zone_names import zone_name

Effort = Literal["", "low", "medium", "high", "xhigh", "max"]
_DAY_MS = 86_400_000
_MOST_DAYS = 100_000


def _web_address(url: str) -> str:
    if not url.startswith(("http://", "https://")):
        raise ValueError("it must start with http:// or https://")
    return url


def _origin(url: str) -> str:
    """As a browser writes it: in lower case and ASCII, without the usual port or a closing slash."""
    try:
        parts = HttpUrl(url)
    except ValidationError as error:
        raise ValueError(f"it is no web address: {error.errors()[0].get('ctx', {}).get('error', 'too long')}") from None
    if parts.path != "/" or (parts.query, parts.fragment, parts.username, parts.password) != (None,) * 4:
        raise ValueError("it must be a host alone, such as https://intentd.example.com, with no path")
    return str(parts).removesuffix("/")


def _also(name: str) -> AliasChoices:
    return AliasChoices(f"intentd_{name}", name)


WebAddress = Annotated[str, AfterValidator(_web_address)]


class McpServer(Value):
    """Either a `command` to run, or the `url` of a server."""

    command: str | None = None
    args: tuple[str, ...] = ()
    env: dict[str, SecretStr] = Field(default_factory=dict)
    url: WebAddress | None = None
    headers: dict[str, SecretStr] = Field(default_factory=dict)
    read: tuple[str, ...] = ()
    repeatable: tuple[str, ...] = ()
    """Names or patterns of tools with these effects. Every other tool is a write."""

    @model_validator(mode="after")
    def _has_one_address(self) -> Self:
        if (self.command is None) == (self.url is None):
            raise ValueError("give either 'command' or 'url'")
        return self


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="INTENTD_",
        env_ignore_empty=True,
        frozen=True,
        protected_namespaces=(),
        coerce_numbers_to_str=True,
        str_strip_whitespace=True,  # a pasted key often brings a space or a line end
        allow_inf_nan=False,
    )

    redis_url: SecretStr | None = None
    redis_server: str | None = None
    host: str = Field(default="127.0.0.1", min_length=1)  # an empty one would listen on every address
    port: int = Field(default=8487, ge=0, le=65535)
    api_token: SecretStr | None = None
    public_url: Annotated[WebAddress, AfterValidator(_origin)] | None = None
    session_days: float = Field(default=30, gt=0, le=400)
    timezone: Annotated[str, AfterValidator(zone_name)] = Field(
        default_factory=lambda: tzlocal.get_localzone_name() or "UTC"
    )

    model_url: WebAddress | None = None
    model: str | None = None
    strong_model: str | None = None
    model_api_key: SecretStr | None = None
    anthropic_api_key: SecretStr | None = Field(default=None, validation_alias=_also("anthropic_api_key"))
    anthropic_base_url: WebAddress | None = Field(default=None, validation_alias=_also("anthropic_base_url"))
    anthropic_fast_model: str = "claude-haiku-5-5"
    anthropic_strong_model: str = "claude-sonnet-5-6"
    anthropic_fast_effort: Effort = "low"
    anthropic_strong_effort: Effort = "medium"
    model_order: Annotated[tuple[Literal["openai", "anthropic"], ...], NoDecode] = ("openai", "anthropic")
    model_timeout: float = Field(default=300, gt=0)

    transcription_url: WebAddress | None = None
    transcription_model: str = "whisper-1"
    transcription_api_key: SecretStr | None = None

    channels: dict[Name, dict[str, Any]] = Field(default_factory=dict)
    mcp: dict[Name, McpServer] = Field(default_factory=dict)
    webhooks: dict[Name, SecretStr] = Field(default_factory=dict)
    calendars: Annotated[tuple[SecretStr, ...], NoDecode] = ()
    fetch_allow: Annotated[tuple[str, ...], NoDecode] = ()
    searxng_url: WebAddress | None = None
    brave_api_key: SecretStr | None = None
    brave_url: WebAddress = "https://api.search.brave.com/res/v1/web/search"
    weather_place: str | None = None
    weather_units: Literal["metric", "imperial"] = "metric"
    geocoding_url: WebAddress = "https://geocoding-api.open-meteo.com/v1/search"
    forecast_url: WebAddress = "https://api.open-meteo.com/v1/forecast"
    google_auth_url: WebAddress = "https://accounts.google.com/o/oauth2/v2/auth"
    google_token_url: WebAddress = "https://oauth2.googleapis.com/token"
    hubspot_url: WebAddress = "https://api.hubapi.com"
    slack_url: WebAddress = "https://slack.com/api"
    gmail_url: WebAddress = "https://gmail.googleapis.com/gmail/v1"
    sheets_url: WebAddress = "https://sheets.googleapis.com/v4"

    chromium: str | None = None
    browsers: int = Field(default=4, ge=1)
    browser_timeout: float = Field(default=30, gt=0)
    browser_patience: float = Field(default=3, ge=0)
    browser_idle_minutes: float = Field(default=60, gt=0)
    picture_threshold: float = Field(default=0.9, gt=0, le=1)
    locate_ahead: bool = True

    rules: tuple[Rule, ...] = ()
    approval_hours: float = Field(default=24, gt=0, le=24 * 365)
    budgets: Budgets = Budgets()
    prices: dict[str, Price] = Field(default_factory=dict)
    breaker: BreakerOptions = BreakerOptions()
    intent_timeout: float = Field(default=120, gt=0)
    timeouts: dict[str, PositiveFloat] = Field(default_factory=dict)
    roles: dict[str, RoleOptions] = Field(default_factory=dict)
    audit_entries: int = Field(default=100_000, ge=1)

    queues: Annotated[tuple[Name, ...], NoDecode] = ()
    turn_concurrency: int = Field(default=256, ge=1)
    task_concurrency: int = Field(default=64, ge=1)
    task_timeout: float = Field(default=900, gt=0)
    drain_seconds: float = Field(default=5, ge=0)
    retention_days: float = Field(default=7, gt=0, le=_MOST_DAYS)
    history_days: float = Field(default=365, gt=0, le=_MOST_DAYS)
    history_messages: int = Field(default=10_000, ge=1)
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    log_format: Literal["text", "json"] = "text"
    traces_url: WebAddress | None = None

    def for_role(self, name: str) -> RoleOptions:
        return self.roles.get(name, AS_WRITTEN)

    @property
    def turn_timeout(self) -> float:
        return min(self.budgets.turn.seconds or _DAY_MS / 1000, _DAY_MS / 1000)

    @property
    def retention_ms(self) -> int:
        return max(int(self.retention_days * _DAY_MS), 1)

    @property
    def session_ms(self) -> int:
        return max(int(self.session_days * _DAY_MS), 1)

    @property
    def history_ms(self) -> int:
        return max(int(self.history_days * _DAY_MS), 1)

    @field_validator("model_order", "queues", "calendars", "fetch_allow", mode="before")
    @classmethod
    def _split(cls, value: Any) -> Any:
        return [name.strip() for name in value.split(",")] if isinstance(value, str) else value

    @model_validator(mode="after")
    def _model_is_named(self) -> Self:
        if self.model_url and not self.model:
            raise ValueError("'model_url' needs 'model' (INTENTD_MODEL), the name of a model on that server")
        return self

    @classmethod
    def settings_customise_sources(  # type: ignore[override]
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        **_: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings
