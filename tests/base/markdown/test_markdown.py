import sys

import pypdfium2
import pytest

from dalang.base.markdown import budget
from dalang.base.markdown.downloads import to_pdf
from dalang.base.markdown.rendering import as_written, to_html
from dalang.core.errors import Conflict


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("<script>alert(1)</script><style>p{}</style><iframe src=x></iframe>", ""),
        ("a<svg onload=x><text>b</text></svg><math><mi>c</mi></math>", "<p>a</p>"),
        ('<p onclick=x style="top:0" data-a=1 aria-label=b id=c class=button>a', "<p>a</p>"),
        ('<a href="java\tscript:x">a</a>', '<p><a rel="noopener noreferrer">a</a></p>'),
        ("[a](mailto:a@b.c)", '<p><a href="mailto:a@b.c" rel="noopener noreferrer">a</a></p>'),
        ('<img src=" MAIL\tto:a@b.c">![](data:image/png;base64,AA)', '<p><img><img alt=""></p>'),
        ("![a](../a.png)", '<p><img src="../a.png" alt="a"></p>'),
        ('<code class="overlay language-c">a</code>', '<p><code class="language-c">a</code></p>'),
        ("\ufeff---\r\na: 1\r\n---\r\n", '<pre><code class="language-yaml">a: 1</code></pre>'),
    ],
)
def test_only_the_allowed_survives(text, html):
    assert to_html(text).strip() == html


def test_inputs_are_disabled_checkboxes_and_a_tangle_is_shown_as_written():
    html = to_html("- [x] done\n\n<form><input type=password name=a></form>\n\n|a|\n|-:|\n|b|")
    assert html.count('type="checkbox"') == html.count('disabled=""') == 2
    assert "password" not in html
    assert 'class="task-list-item"' in html
    assert '<td align="right">' in html
    for tangle in ("<div>" * 5000, f"[a]: {'x' * 20_000}\n\n{'[a] ' * 1000}"):
        assert to_html(tangle) == as_written(tangle)


def test_downloads(server, tmp_path):
    (secret := tmp_path / "secret.svg").write_text("hidden words")
    code = "".join(f"line_{number} = 1\n" for number in range(100))
    text = (
        f'# Plan → 🚀 日本\n\n#read("{secret}") ![a chart]({secret}) {"w" * 300}\n\n'
        f"|a|b|\n|-|-|\n|{'x' * 200}|{'y' * 200}|\n\n{'>' * 40} deep\n\n"
        f"```\n{'z' * 300}\n{code}```\n\n{'<p><br></p>' * 99}a{'<br>' * 99}"
    )

    def fetch(download):
        body = {"text": text, "name": 'docs/Plan "é".md'}
        return server.http.post("/api/markdown", params={"download": download}, json=body)

    assert fetch("docx").json()["html"].startswith("<h1>Plan")
    assert fetch("md").text == text
    reply = fetch("pdf")
    assert reply.headers["content-disposition"].endswith("''Plan%20%22%C3%A9%22.pdf")
    pages = [page.get_textpage() for page in pypdfium2.PdfDocument(reply.content)]
    words = "".join(page.get_text_range() for page in pages)
    for expected in ("→", "🚀", "日本", "#read(", "[Image: a chart]", "deep", "line_99 = 1"):
        assert expected in words
    assert "hidden words" not in words
    assert "|-|" not in words
    for number, page in enumerate(pages, 1):
        footer = page.get_text_bounded(top=60)
        assert footer.split() == ["Plan", '"é"', str(number), "/", str(len(pages))]
        assert "line_" in page.get_text_bounded(bottom=60)
        assert not page.get_text_bounded(left=545).strip(), "text runs into the right margin"
    too_long = server.refusal("POST", "/markdown?download=pdf", text="a" * 1_000_001)
    assert too_long["status"] == 413


async def test_a_pdf_names_the_extra_that_it_needs(monkeypatch):
    monkeypatch.setitem(sys.modules, "typst", None)
    with pytest.raises(Conflict, match=r"uv tool install '\.\[pdf\]'"):
        await to_pdf(None, "Plan", "# Plan")


@pytest.mark.parametrize("piece", ["- a\n", "*a* ", "\n"])
def test_a_text_of_too_many_parts_is_shown_as_written(piece, monkeypatch):
    monkeypatch.setattr(budget, "MOST_TOKENS", 100)
    assert to_html(piece * 200) == as_written(piece * 200)
    assert to_html(piece * 10) != as_written(piece * 10)
