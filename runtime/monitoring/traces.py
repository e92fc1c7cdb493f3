"""OpenTelemetry spans. A trace's ids follow from its request's, so workers share a trace with nothing passed on."""

from hashlib import sha256
from importlib.metadata import version

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.sdk.trace.id_generator import RandomIdGenerator

_EXPORT_SECONDS = 3


class _Ids(RandomIdGenerator):
    """Gives the next span the ids that were set for it."""

    trace_id = span_id = 0

    def generate_trace_id(self) -> int:
        return self.trace_id or super().generate_trace_id()

    def generate_span_id(self) -> int:
        return self.span_id or super().generate_span_id()


class Traces:
    def __init__(self, url: str) -> None:
        self._ids = _Ids()
        resource = Resource.create({"service.name": "intentd", "service.version": version("intentd")})
        self._provider = TracerProvider(resource=resource, id_generator=self._ids, shutdown_on_exit=False)
        exporter = OTLPSpanExporter(f"{url.rstrip('/').removesuffix('/v1/traces')}/v1/traces", timeout=_EXPORT_SECONDS)
        self._provider.add_span_processor(BatchSpanProcessor(exporter))
        self._tracer = self._provider.get_tracer("intentd")

    def of_a_turn(self, turn: str) -> trace.Span:
        return self._with_ids("turn", *_ids_of(turn))

    def of_a_task(self, name: str, run: str, turn: str | None) -> trace.Span:
        """The tasks of a run that no message started have a trace of their own, and no parent."""
        if turn is None:
            return self._with_ids(name, _ids_of(run)[0], 0)
        parent = trace.SpanContext(*_ids_of(turn), is_remote=True, trace_flags=trace.TraceFlags(1))
        return self.within(trace.NonRecordingSpan(parent), name)

    def within(self, parent: trace.Span, name: str) -> trace.Span:
        return self._tracer.start_span(name, trace.set_span_in_context(parent))

    def end(self, span: trace.Span, outcome: str, facts: dict[str, str | int]) -> None:
        span.set_attributes({f"intentd.{name}": each for name, each in (facts | {"outcome": outcome}).items()})
        span.set_status(trace.StatusCode.ERROR if outcome == "failed" else trace.StatusCode.UNSET)
        span.end()

    def close(self) -> None:
        """Blocks while it sends what is left."""
        self._provider.shutdown()

    def _with_ids(self, name: str, trace_id: int, span_id: int) -> trace.Span:
        self._ids.trace_id, self._ids.span_id = trace_id, span_id
        try:
            return self._tracer.start_span(name, Context())
        finally:
            self._ids.trace_id = self._ids.span_id = 0


def _ids_of(request: str) -> tuple[int, int]:
    digest = sha256(request.encode()).digest()
    return int.from_bytes(digest[:16]), int.from_bytes(digest[16:24])
