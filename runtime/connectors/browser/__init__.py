"""A real browser, for one run at a time. `runtime/browser/` has the machinery."""

from runtime.connectors.browser.acting import click, press, scroll, select, type_text
from runtime.connectors.browser.looking import locate, read, screenshot
from runtime.connectors.browser.opening import open_page, start

__all__ = ["click", "locate", "open_page", "press", "read", "screenshot", "scroll", "select", "start", "type_text"]
