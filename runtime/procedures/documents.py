"""A report as JUnit XML and as one HTML file. Both are built as trees, so that all text stays text."""

import re
from base64 import b64encode
from collections.abc import Mapping
from datetime import UTC, datetime
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from intents.procedures.results import Result, ToolResult
from intents.references import as_text
from intents.wording import clip, count, one_line
from runtime.procedures.reports import Report, StepReport

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_WORDS = {"succeeded": "passed", "skipped": "not run", "pending": "not run"}
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
:root { color-scheme: light dark; --good: light-dark(#13753c, #5fd68b); --bad: light-dark(#b4232a, #ff8f8f) }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 64rem; margin: 2rem auto; padding: 0 1rem }
h1, p { overflow-wrap: anywhere }
section { display: flex; flex-wrap: wrap; gap: 1rem; border-top: 1px solid #8885; padding: 1rem 0 }
section div { flex: 1 1 22rem } img { width: 24rem; max-width: 100%; align-self: start; border: 1px solid #8885 }
section.failed img { width: 100% } h2 { font-size: 1rem; margin: 0 } p { margin: .35rem 0 }
.succeeded b { color: var(--good) } .failed b, .error { color: var(--bad) } .skipped, small, details { opacity: .75 }
pre { white-space: pre-wrap; font-size: .8rem }
"""


def junit(report: Report) -> str:
    """A step that did not do as expected is a failure, and one that something else ended is an error."""
    root = Element("testsuites")
    suite = _add(root, "testsuite", name=report.name, timestamp=_began(report).strftime("%Y-%m-%dT%H:%M:%S"))
    if report.status != "succeeded" and not any(step.status == "failed" for step in report.steps):
        _add(_add(suite, "testcase", classname=report.name, name="The run"), "error", message=_trouble(report))
    for step in report.steps:
        name = f"{step.title}: {one_line(step.action or step.expect, 200)}"
        case = _add(suite, "testcase", classname=report.name, name=name, time=f"{step.seconds or 0:.3f}")
        if step.status == "failed":
            is_a_finding = step.results and step.results[-1].is_concluded
            _add(
                case, "failure" if is_a_finding else "error", step.error or "", message=one_line(step.error or "", 500)
            )
        elif step.status != "succeeded":
            _add(case, "skipped")
        if step.results:
            _add(case, "system-out", "\n".join(map(_log, step.results)))
    kinds = {"tests": "testcase", "failures": "*/failure", "errors": "*/error", "skipped": "*/skipped"}
    suite.attrib |= {name: str(len(suite.findall(path))) for name, path in kinds.items()}
    suite.set("time", f"{_seconds(report):.3f}")
    indent(root)
    return tostring(root, "unicode", xml_declaration=True) + "\n"


def html(report: Report, screenshots: Mapping[str, bytes]) -> str:
    root = Element("html", lang="en")
    head, body = _add(root, "head"), _add(root, "body")
    _add(head, "meta", charset="utf-8")
    _add(head, "meta", name="viewport", content="width=device-width, initial-scale=1")
    _add(head, "meta", **{"http-equiv": "Content-Security-Policy", "content": _POLICY})
    _add(head, "title", report.name)
    _add(head, "style", _STYLE)
    _add(body, "h1", report.name)
    passed = sum(step.status == "succeeded" for step in report.steps)
    verdict = _add(_add(body, "p", **{"class": report.status}), "b", _WORDS.get(report.status, report.status).title())
    verdict.tail = (
        f" · {passed} of {len(report.steps)} passed · {_seconds(report):.1f} s"
        f" · {count(report.model_calls, 'model call')} · {_began(report):%Y-%m-%d %H:%M} UTC · run {report.id}"
    )
    if report.error:
        _add(body, "p", report.error, **{"class": "error"})
    for step in report.steps:
        _section(body, step, screenshots.get(step.screenshot or ""))
    return "<!doctype html>\n" + tostring(root, "unicode", method="html")


def _section(body: Element, step: StepReport, screenshot: bytes | None) -> None:
    section = _add(body, "section", **{"class": step.status})
    words = _add(section, "div")
    _add(_add(words, "h2", f"{step.title} · "), "b", _WORDS.get(step.status, step.status))
    data = ", ".join(f"{name} = {value}" for name, value in step.data.items())
    for label, text in (("Action", step.action), ("Data", data), ("Expected", step.expect or "Nothing is verified.")):
        if text:
            _add(_add(words, "p"), "small", f"{label}: ").tail = _clean(text)
    if step.error:
        _add(words, "p", step.error, **{"class": "error"})
    for result in step.results:
        details = _add(words, "details")
        _add(details, "summary", _headline(result))
        _add(details, "pre", "\n".join(map(_line, result.tools)) or "No tool was used.")
    if screenshot:
        source = f"data:image/jpeg;base64,{b64encode(screenshot).decode()}"
        _add(section, "img", src=source, alt=f"The page after {step.title.lower()}")


def _headline(result: Result) -> str:
    by = {"model": "the model", "recording": "its recording", "both": "its recording and the model"}[result.by]
    kept = "".join(f" Kept {name} = {value}." for name, value in result.kept.items())
    return f"{result.phase.title()} by {by} ({result.confidence:.0%} sure): {result.note}{kept}"


def _line(tool: ToolResult) -> str:
    outcome = f"failed: {tool.error}" if tool.error else one_line(as_text(tool.output), 300)
    return f"{tool.intent} {clip(as_text(tool.arguments), 300)} → {outcome}"


def _log(result: Result) -> str:
    return "\n  ".join([_headline(result), *map(_line, result.tools)])


def _trouble(report: Report) -> str:
    return report.error or f"The run is {report.status}."


def _began(report: Report) -> datetime:
    return datetime.fromtimestamp(report.began / 1000, UTC)


def _seconds(report: Report) -> float:
    return ((report.ended or report.began) - report.began) / 1000


def _clean(text: str) -> str:
    return _NOT_XML.sub("\N{REPLACEMENT CHARACTER}", text)


def _add(parent: Element, tag: str, text: str = "", /, **attributes: str) -> Element:
    element = SubElement(parent, tag, {name: _clean(value) for name, value in attributes.items()})
    element.text = _clean(text) or None
    return element
