"""What a page's text leaves out, in real Chromium."""

from html import escape

import pytest

from tests.procedures.test_browser_tools import in_order
from tests.support.site import outputs, task

pytestmark = pytest.mark.slow


def framed(body, more=""):
    return f'<iframe {more} srcdoc="{escape(body)}"></iframe>'


def read(site, club, body):
    club.pages["page"] = body
    view = in_order(site, club, "page", task("read", "browser.read"))
    assert view["status"] == "succeeded", view
    return outputs(view)["read"]


PASSWORDS = f"""<label>Town <input value=Paris></label><input type=password aria-label=Top value=" hush1  hush ">
{framed("<label>Inner <input type=password value=hush2></label>" + framed("<input type=password value=hush3>"))}
{framed("<input type=password value=hush4>", "sandbox")}
<input type=password value=hush5 style="pointer-events:none">
<table><tr><td>Key <input type=password value=hush6><td>Ann</table>
<label><input type=checkbox> Use <input type=password value=hush7></label>
<iframe loading=lazy style="display:none" src="/login"></iframe>
<input type=password placeholder=PIN aria-label=Card value=hush8><input type=password value=Town><a href=/>Town hall</a>
<iframe id=written src="javascript:false"></iframe>
<script>written.contentDocument.write("<input type=password value=hush9>"); written.contentDocument.close()</script>"""


def test_no_password_field_is_read(browsing_site, club):
    text = read(browsing_site, club, PASSWORDS)
    assert "hush" not in text and '"Town" = "Paris"' in text and '"Inner" = "••••"' in text, text
    assert 'link "Town hall"' in text
