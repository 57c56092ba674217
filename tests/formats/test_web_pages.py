import pytest

from onoma import InputWarning
from onoma.formats.documents.web_pages import read, rewritten


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<p>J&ouml;rg &amp; S&#246;hne&nbsp;AG &lt;b&gt;", "Jörg & Söhne\xa0AG <b>"),
        ("<title>Oslo</title><style>p{}</style><h1>Ajax</h1><!-- Jo -->Gent", "Oslo\n\nAjax\n\nGent"),
        ("<table><tr><td>Jo<td>Oslo</table><ul><li>A<li>B</ul>", "Jo\n\nOslo\n\nA\n\nB"),
        ("<b>A</b>nna \n <i> Berg</i><br> Ams&shy;terdam", "Anna Berg\nAmsterdam"),
        ("<pre>a\n  b</pre>c\n  d", "a\n  b\n\nc d"),
        ("<script>if (a<b) write('<p>Jo')</script>x", "x"),
        ("<ruby>東京<rp>(<rt>とうきょう<rp>)</ruby>に", "東京に"),
        ("<![if !IE]>a<![endif]><![ odd ]> b < c", "a b < c"),
        ("<b>Jo Lind</b><time>2 h</time> <a>Al Berg</a><i>Staff</i>", "Jo Lind 2 h Al Berg Staff"),
        ("<script src='x'/>", ""),
        (
            "By<img alt='Jo Lind'><input value='Al Berg'><input type=hidden value=x>",
            "By\n\nJo Lind\n\nAl Berg",
        ),
    ],
)
def test_a_page_gives_the_text_that_a_browser_shows(markup, text):
    assert read(markup, "a").text == text


@pytest.mark.parametrize(
    ("markup", "text", "named"),
    [
        ("<p>a</p><iframe src=x><iframe src=y></iframe><p>Lena</p>", "a\n\nLena", "frames"),
        ("a<template><p>Al</p></template>", "a", "templates"),
        ("<div id=app></div><script>write('Jo')</script>", "", "scripts"),
    ],
)
def test_text_that_a_browser_would_fetch_or_build_is_named(markup, text, named):
    with pytest.warns(InputWarning, match=f"a.html: any text in its {named} was passed over"):
        assert read(markup, "a.html").text == text


def test_a_rewritten_page_has_only_bare_tags_and_its_text():
    markup = """<body onload=x()><style>p{}</style><!-- Jo --><table><tr><td colspan=2 title=Jo><a href=//jo>
        <b>a &lt;i&gt;</b> b</a><img src=//jo></table><form action=//jo><script>Jo</script>c<br>d</form>"""
    text = read(markup, "a").text
    assert rewritten(markup, text, lambda start, end: text[start:end].upper()).split("\n", 2)[2] == (
        "<table><tr><td colspan=2> <b>A &lt;I&gt;</b> B</table><div>C<br>D</div>"
    )
