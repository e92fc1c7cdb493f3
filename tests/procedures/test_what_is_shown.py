"""What a page's text leaves out, in real Chromium."""

import re
from html import escape

import pytest

from tests.procedures.conftest import steps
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


def test_a_frame_that_would_load_only_on_scrolling_is_read(browsing_site, club):
    club.pages["far"] = "Far below"
    assert "Far below" in read(browsing_site, club, '<p style="height:9000px">Top</p><iframe loading=lazy src=/far>')


def test_a_page_is_told_of_a_mouse(browsing_site, club):
    body = "<style>p { display: none } @media (hover: hover) and (pointer: fine) { p { display: block } }</style>"
    assert "With a mouse" in read(browsing_site, club, f"{body}<p>With a mouse</p>")


def test_no_password_field_is_read(browsing_site, club):
    text = read(browsing_site, club, PASSWORDS)
    assert "hush" not in text and '"Town" = "Paris"' in text and '"Inner" = "••••"' in text, text
    assert 'link "Town hall"' in text


TRANSPARENT = f"""<meta charset=utf-8><style>.clear {{opacity:0}} .tip::after {{content:attr(data-tip);opacity:0}}
.ticked::before {{content:"✓"}}</style>
<p class=clear>ghost1</p><div class=clear><h2>ghost2 <b>ghost3</b></h2><img alt=ghost4 width=9 height=9></div>
<p style="color:transparent">ghost5 <b style="color:red">seen1</b></p><p style="color:oklch(0 0 0 / 0)">ghost6</p>
<h1>seen2 <span class=clear>ghost7</span> seen3</h1><p>Not saved 😀 <span class=clear>saved</span> yet</p>
<div style="display:grid"><p style="grid-area:1/1">seen4</p><p class=clear style="grid-area:1/1">ghost8 seen4</p></div>
<div class=clear role=dialog aria-label=ghost9 style="pointer-events:none">ghost10</div>
<div class=clear><button>ghost11</button><input value=ghost12></div><a href=/ style="color:#0000">ghost13</a>
<p class=tip data-tip=ghost14>seen5</p><p class=ticked>seen6 <i class=clear>ghost15</i></p>
<p style="filter:opacity(0)">ghost16</p><table><tr><td>seen7<td class=clear>ghost17</table>
<p style="color:transparent;background:linear-gradient(red,blue);background-clip:text"><b>seen8</b></p>
<p style="color:transparent;text-shadow:0 0 red">seen9</p><p style="opacity:.3">seen10</p>
{framed("<p>seen11<p style=opacity:0>ghost18")}{framed("<p>ghost19</p><input type=checkbox>", "class=clear")}
<div><template shadowrootmode=open><p style=opacity:0><slot></slot></p>seen12</template>ghost20</div>
<button>seen13 <span class=clear>ghost21</span></button><svg style="color:#0000"><text y=20>seen14</text></svg>
<div class=clear><p popover id=over>seen15</p></div><script>over.showPopover()</script>
<div class=clear style="pointer-events:none"><select><option>ghost22</select></div>
<button aria-label=seen16 style="position:relative;width:30px;height:30px;border:0">
<span class=clear style="position:absolute;inset:0"></span></button>"""


def test_transparent_text_is_not_on_the_page(browsing_site, club):
    text = read(browsing_site, club, TRANSPARENT)
    assert "ghost" not in text and "checkbox" not in text, text
    assert re.findall(r"seen(\d+)", text) == [str(number) for number in range(1, 17)], text
    assert "Not saved 😀 yet" in text and "seen2 seen3" in text


def test_a_verification_does_not_pass_on_transparent_text(ann, club):
    club.pages["toast"] = """<button onclick="toast.style.opacity = 1">Save</button><button>Cancel</button>
    <p id=toast role=status style="opacity:0">All stored</p>"""
    assert ann.run(steps(f"{club.url}/toast", 'Click "Cancel" -> "All stored"'))["status"] == "failed"
    ann.passes(steps(f"{club.url}/toast", 'Click "Save" -> "All stored"'))


def test_a_transparent_control_can_be_located_and_used(browsing_site, club):
    club.pages["styled"] = """<label><input type=checkbox style="opacity:0"> Agree</label>
    <label>Photo <input type=file style="opacity:0"></label>
    <label>Size <select style="opacity:0"><option>S<option>Large</select></label>
    <p style="opacity:0"><button onclick="said.textContent = 'Gone'">Remove</button></p><p id=said></p>"""
    view = in_order(
        browsing_site,
        club,
        "styled",
        *(task(name, "browser.locate", description=name) for name in ("agree", "photo", "size", "remove")),
        *(task(f"click-{name}", "browser.click", element=f"{{{{{name}.id}}}}") for name in ("agree", "remove")),
        task("select", "browser.select", element="{{size.id}}", option="large"),
        task("read", "browser.read"),
    )
    assert view["status"] == "succeeded", view
    text = outputs(view)["read"]
    assert all(each in text for each in ('"Agree" (checked)', 'button "Photo"', '"Size" = "Large"', "Gone")), text
