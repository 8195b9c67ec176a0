import random
import re
import sys
from urllib.parse import unquote_to_bytes

import pytest

from jitreview.errors import UsageError
from jitreview.report.escaping import code, prose
from jitreview.report.markdown import TEMPLATE_FOLDER, Discussion, Markdown
from jitreview.results import Excerpt, Fix, Location, RankedLine, Review, Risk, Skipped
from jitreview.wording import printable
from pull_requests import Rendered, finding
from repositories import java, run

HEAD = "a" * 40
SITE = "https://github.example/shop/cart"
MARKUP = [
    *"`*_~[]()<>&!#|\\$:\"'-+=.,; \t\n\r",
    *("``", "```", "    ", "1.", "2)", "word", "é", "\u202e", "\udce9", "]: ", "{{ 1 }}", "&amp;", "---"),
    *("@team", "#12", "GH-12", ":tada:", "https://example.com", "www.example.com", "a@example.com", "[^1]"),
    *("<img src=x>", "</details>", "<!--", "-->", "[x](y)", "[ ] ", "[!NOTE]", "www."),
]


def hostile_texts(number):
    chance = random.Random(1)
    return ["".join(chance.choices(MARKUP, k=chance.randint(1, 9))) for _ in range(number)]


def review_full_of(text):
    path = f"{text}/{text}.java"
    found = finding(
        path=path,
        message=f"{text} and `{text}`",
        fix=Fix(10, 10, b"old", f"x{printable(text)}".encode()),
        related=(Location(path, 1, 2),),
    )
    line = RankedLine(path, 3, 0.5, Excerpt(text))
    return Review(None, HEAD, 1, Risk(0.3, (text, text)), [line], [found], [Skipped(path, text)])


def test_code_shows_exactly_its_text():
    for text in hostile_texts(2000):
        page = Rendered(code(text))
        assert (page.tags, page.code) == (["p", "code"], [printable(text)])


def test_prose_keeps_its_text_and_nothing_in_it_is_live():
    for text in hostile_texts(4000):
        page = Rendered(prose(text))
        assert set(page.tags) <= {"p", "code"}, text
        assert page.text.replace("`", "").strip() == printable(text).replace("`", "").strip()
        assert not re.search(r"[@#$]|GH-\d|:\w+:", page.prose), text


def test_an_ordinary_sentence_is_left_as_it_is():
    sentence = "`key1` is null-checked (twice), but `key2` isn't: 1,200 lines, 3.5 times, 40%; see `a.b()`."
    assert prose(sentence) == sentence


def test_no_text_changes_the_structure_of_the_summary_or_a_comment():
    def pages(text):
        review = review_full_of(text)
        markdown = Markdown(review, 3, SITE)
        comment = markdown.comment(review.findings[0], suggest=False)
        return Rendered(
            f"{markdown.summary(Discussion(notes=['Note ' + text]))}\n\n{markdown.fixed(comment)}"
        )

    expected = [tag for tag in pages("plain").tags if tag != "code"]
    for text in hostile_texts(40):
        page = pages(text)
        assert [tag for tag in page.tags if tag != "code"] == expected, text
        assert not re.search("[@#]", page.prose)
        address = f"{SITE}/blob/{HEAD}/{text}/{text}.java".encode(errors="surrogateescape")
        assert {unquote_to_bytes(link.partition("#")[0]) for link in page.links} == {address}


@pytest.mark.parametrize(
    "replacement", ['String s = """\n```\n````suggestion\n@team""";', "\tx();\n\ny();", ""]
)
def test_a_suggestion_holds_exactly_the_replacement(replacement):
    found = finding(fix=Fix(10, 10, b"old", replacement.encode()))
    page = Rendered(Markdown(Review(None, HEAD), 3).comment(found, suggest=True))
    assert page.code[0] == (replacement and replacement + "\n")
    assert page.tags.count("pre") == 1
    assert "resolve this conversation" in page.prose


def test_a_huge_finding_still_fits_a_comment():
    found = finding(message="`" * 70_000, fix=Fix(10, 10, b"old", b"x" * 70_000))
    assert len(Markdown(Review(None, HEAD), 3).comment(found, suggest=False)) < 5000


def test_the_summary_gives_the_risk_and_the_order_to_read_in():
    order = [("B", 9), ("A", 2), ("B", 4), ("B", 5), *((f"C{number}", 1) for number in range(10))]
    lines = [RankedLine(f"{name}.java", line, 0.5, Excerpt(f"at{line}();")) for name, line in order]
    review = Review(
        None, HEAD, 12, Risk(0.314, ("large", "no tests")), lines, [], [Skipped("G.java", "generated")]
    )
    page = Rendered(Markdown(review, 2, SITE).summary(Discussion()))
    assert "Risk 31%: large; no tests" in page.text
    assert page.code[:5] == ["B.java", "at9();", "at4();", "A.java", "at2();"]
    assert page.links[1] == f"{SITE}/blob/{HEAD}/B.java#L9"
    assert "Then 2 more files." in page.text
    assert "G.java: generated" in page.text


def test_the_summary_fits_any_limit_and_counts_what_it_leaves_out():
    findings = [finding(message="Wröng " * number) for number in range(1, 60)]
    skipped = [Skipped(f"S{number}.java", "generated") for number in range(70)]
    markdown = Markdown(Review(None, HEAD, 1, None, [], findings, skipped), 3)
    for limit in range(500, 12_000, 701):
        text = markdown.summary(Discussion(), limit)
        assert limit - 500 < len(text.encode()) <= limit
        entries = [line for line in text.split("\n") if line.startswith("- **likely-slip**")]
        assert f"room: {59 - len(entries)} finding" in text
        assert f"and {70 - text.count(': generated')} more files" in text


@pytest.mark.parametrize(
    ("template", "complaint"),
    [
        ("\n{% if %}", "summary.md.jinja, line 2: "),
        ("{{ finding }}", "'finding' is undefined"),
        ("{{ 1 / 0 }}", "division by zero"),
        ("{{ commit.__class__.__mro__ }}", "unsafe"),
        ("{{ 'x' * 70000 }}", "longer than GitHub takes"),
    ],
)
def test_a_broken_template_is_named(template, complaint):
    overrides = {f"{TEMPLATE_FOLDER}/summary.md.jinja": template.encode()}
    with pytest.raises(UsageError, match=complaint):
        Markdown(Review(None, HEAD), 3, SITE, overrides.get).summary(Discussion(), 60_000)


def test_check_prints_markdown(repo):
    repo.stage({"Cart.java": java("Cart", "total += count;")})
    page = Rendered(repo.jitreview("check", "--format", "markdown").stdout)
    assert "no findings in 1 file" in page.text
    assert "total += count;" in page.code


def test_the_hook_imports_neither_templates_nor_github(repo):
    repo.stage({"Cart.java": java("Cart", "total += count;")})
    imports = run([sys.executable, "-P", "-X", "importtime", "-m", "jitreview", "hook"], repo.path).stderr
    modules = set(re.findall(r"\| +(\w+)", imports))
    assert "tree_sitter" in modules
    assert modules.isdisjoint({"jinja2", "github", "requests"})
