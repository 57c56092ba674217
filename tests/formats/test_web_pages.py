import pytest

from onoma.formats.documents.web_pages import read


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<p>J&ouml;rg &amp; S&#246;hne&nbsp;AG &lt;b&gt;", "Jörg & Söhne\xa0AG <b>"),
        ("<title>Oslo</title><style>p{}</style><h1>Ajax</h1><!-- Jo -->Gent", "Oslo\n\nAjax\n\nGent"),
        ("<table><tr><td>Jo<td>Oslo</table><ul><li>A<li>B</ul>", "Jo\n\nOslo\n\nA\n\nB"),
        ("<b>A</b>nna \n <i> Berg</i><br> Ams&shy;terdam", "Anna Berg\nAmsterdam"),
        ("<pre>a\n  b</pre>c\n  d", "a\n  b\n\nc d"),
        ("<script>if (a<b) write('<p>Jo')</script><template><p>Al</p></template>x", "x"),
        ("<ruby>東京<rp>(<rt>とうきょう<rp>)</ruby>に", "東京に"),
        ("<![if !IE]>a<![endif]><![ odd ]> b < c", "a b < c"),
        ("<b>Jo Lind</b><time>2 h</time> <a>Al Berg</a><i>Staff</i>", "Jo Lind 2 h Al Berg Staff"),
        ("<script src='x'/>", ""),
    ],
)
def test_a_page_gives_the_text_that_a_browser_shows(markup, text):
    assert read(markup).text == text


def test_an_unclosed_frame_does_not_hide_what_follows_the_next_one():
    assert read("<p>a</p><iframe src=x><iframe src=y></iframe><p>Lena</p>").text == "a\n\nLena"
