import pytest

from tests.kit.scripted import call
from tests.kit.tooling import agent_flow, results_of, step_flow

PAGE = """<!doctype html><html><head><title>Tea</title><style>p {color: red}</style></head><body>
<nav><a href="/">Home</a></nav><script>alert(1)</script>
<main><h2>Brewing</h2><p>Use <b>hot</b> water_now, <a href="../more?a=1">not boiling</a>.
<p hidden>Unseen</p><img src="data:image/png;base64,AAAA" alt="Inline"><ul><li>Green<li>Black</ul>
<pre><code>steep(3)</code></pre><table><tr><th>Tea<th>°C<tr><td>Green<td>80</table></main>
<footer>Small print</footer></body></html>"""
RSS = """<?xml version="1.0"?><rss version="2.0"><channel><title>News</title>
<item><title>First</title>
<link>/one</link><pubDate>Mon, 04 Jan 2027 10:00:00 GMT</pubDate>
<description>&lt;p&gt;A &lt;b&gt;big&lt;/b&gt; day&lt;/p&gt;</description></item></channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><title>News</title><entry><title>First</title>
<link href="/one"/><updated>2027-01-04</updated><content type="html">A &lt;b&gt;big&lt;/b&gt; day
</content></entry></feed>"""


@pytest.fixture
def read(site):
    def read(body, kind="text/html", **page):
        url = site.page("/docs/tea", body, kind, **page)
        return step_flow("web_page").run(url, allow=["network"])

    return read


def test_a_page_is_its_content_as_markdown(read, site):
    assert read(PAGE, "text/html; charset=utf-8").text == (
        f"# Tea\n\n## Brewing\n\nUse **hot** water_now, [not boiling]({site.url}/more?a=1).\n\n"
        "- Green\n- Black\n\n```\nsteep(3)\n```\n\n| Tea | °C |\n| --- | --- |\n| Green | 80 |"
    )


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ("<p>Привет".encode("cp1251"), "text/html; charset=windows-1251"),
        ("<meta charset=koi8-r><p>Привет".encode("koi8-r"), "text/html"),
        ("<p>Привет".encode(), "text/html; charset=nonsense"),
        ("<p>Привет".encode("utf-8-sig"), "text/html"),
        ("Привет".encode(), "text/markdown"),
    ],
)
def test_the_encoding_is_the_one_declared(read, body, kind):
    assert read(body, kind).text == "Привет"


@pytest.mark.parametrize("feed", [RSS, ATOM], ids=["rss", "atom"])
@pytest.mark.parametrize("kind", ["application/xml", "text/html", "text/plain"])
def test_a_feed_is_its_entries(read, site, feed, kind):
    title, heading, date, summary = read(feed, kind).text.split("\n\n")
    assert (title, heading, summary) == ("# News", f"## [First]({site.url}/one)", "A **big** day")
    assert "2027" in date


def test_a_body_is_never_taken_for_a_file_or_an_address(read, site, write):
    path, url = str(write(RSS, "private.xml").absolute()), site.page("/private", RSS)
    assert [read(body, "application/rss+xml").text for body in (path, url)] == [path, url]
    entity = f'<!DOCTYPE rss [<!ENTITY x SYSTEM "{url}">]>\n<rss version="2.0">'
    assert "First" in read(RSS.replace('<rss version="2.0">', entity).replace("News", "&x;")).text
    assert "/private" not in [visit.path for visit in site.visits]


def test_deep_nesting_loses_no_text(read):
    assert read("<div>" * 3000 + "Deep" + "</div>" * 3000 + "<p>After").text.split() == [
        "Deep",
        "After",
    ]


@pytest.fixture
def told(site, model):
    def told(body):
        asked = call("t", url=site.page("/docs/tea", body, "text/html"))
        return results_of(model, agent_flow("web_page"), asked, allow=["network"])[0]

    return told


def test_a_long_page_is_cut_for_a_model_and_whole_for_a_step(read, told):
    page = "<ol start=5>" + "<li>Another line of this list" * 6000
    text = told(page)
    assert text.startswith("5. Another") and "\n2005. Another" in text
    assert text.endswith("[Cut: the page goes on.]")
    assert read(page).text.endswith("\n6004. Another line of this list")


def test_a_long_feed_is_cut_for_a_model_and_whole_for_a_step(read, told):
    feed = RSS.replace("<item>", "<item><title>More</title></item>" * 120 + "<item>")
    assert told(feed).endswith("[These are the first 100 of 121 entries.]")
    assert read(feed).text.endswith("A **big** day")


def test_a_page_that_grows_past_the_limit_fails_a_step(read, monkeypatch):
    monkeypatch.setattr("plait.tools.web_page.converter.MAX_STEP_CHARACTERS", 10_000)
    assert "over 10,000 characters" in read("<table>" + "<tr><td colspan=1000>a" * 6).error


@pytest.mark.parametrize("span", ["²", "9" * 5000], ids=["raised", "long"])
def test_a_span_that_is_no_number_is_left_out(read, span):
    page = f"<table><tr><th colspan={span}>Tea"
    assert read(page, "text/html; charset=utf-8").text == "| Tea |\n| --- |"


def test_groups_of_rows_are_one_table(read):
    page = "<table><tbody><tr><th>Tea</tbody>" + "<tbody><tr><td>Green<tr><td>Black</tbody>" * 2
    assert read(page).text == "| Tea |\n| --- |" + "\n| Green |\n| Black |" * 2


def test_a_page_that_cannot_be_read_says_why(read):
    assert "HTTP 403" in read("<p>No", status=403).error
    assert "is malformed" in read(RSS.replace("First", "&#xd800;")).error
    assert "JavaScript" in read("<title>App</title><script>start()</script>").error
