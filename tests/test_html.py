"""`--format html`, as a parser and as a real browser see it."""

import os
import re
import shutil
from html.parser import HTMLParser

import pytest

from repositories import ROOT, java, run

SLIP = (ROOT / "examples/Range.java").read_text()
STEPS = [
    f"total = scale{n}(total, rates.get({n})) {'+-*'[n % 3]} fee{'(count)' * (n % 2)};" for n in range(3)
]
COPIED = [
    "int total = base(count, region);",
    "for (Item item : items) total += item.price() * item.amount();",
    "if (total > limit && !customer.isTrusted()) throw new LimitException(total);",
    *STEPS,
    "Receipt receipt = new Receipt(customer, total);",
    "while (printer.isBusy()) printer.await(timeout);",
    "printer.print(receipt.lines(), copies);",
    "history.record(customer.id(), receipt);",
    "return;",
]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def having(self, name):
        return [attributes for _, attributes in self.tags if name in attributes.get("class", "").split()]


def page(repo, *arguments):
    return Page(repo.jitreview(*arguments, "--format", "html").stdout)


def test_a_change_shows_its_diff_shaded_and_its_finding_in_place(repo):
    repo.commit({"Range.java": SLIP.replace("lower != null && price >", "upper == null || price >")})
    repo.stage({"Range.java": SLIP})
    shown = page(repo, "check")
    assert [row["style"] for row in shown.having("added")] == ["--score: 1.0"]
    assert len(shown.having("removed")) == len(shown.having("finding")) == 1
    assert re.search(
        r"upper == null.*lower != null && price >.*likely-slip.*return false", shown.text, re.DOTALL
    )


def test_a_copy_stands_beside_its_original(repo):
    repo.commit({"Cart.java": java("Cart", *COPIED)})
    repo.stage({"Shop.java": java("Shop", *COPIED).replace("copies", "2")})
    shown = page(repo, "check")
    assert (len(shown.having("twins")), len(shown.having("differs"))) == (1, 2)
    assert "receipt.lines(), copies" in shown.text


def test_a_history_has_a_bar_for_each_commit_and_the_repository_stays_text(repo):
    hostile = '</td><script>alert(1)</script><img src="x">'
    repo.commit({"Cart.java": java("Cart", "add(count);")}, "First")
    repo.commit({"notes.txt": "no Java"})
    repo.commit({"<b>é.java": java("Cart", f"add(count); // {hostile}")}, hostile)
    shown = page(repo, "log")
    assert not {"script", "img", "b", "link"} & {tag for tag, _ in shown.tags}
    assert shown.text.count(hostile) == 2 and "<b>é.java" in shown.text
    links = [attributes["href"] for tag, attributes in shown.tags if tag == "a"]
    assert len(links) == 2 and {link[1:] for link in links} <= {it.get("id") for _, it in shown.tags}


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_a_browser_builds_the_same_page(repo, tmp_path):
    repo.commit({"Range.java": SLIP})
    file = tmp_path / "scan.html"
    file.write_text(repo.jitreview("scan", "--format", "html").stdout)
    quiet = [
        "--disable-gpu",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
    ]
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = ["chromium", "--headless", *quiet, *as_root, f"--user-data-dir={tmp_path / 'profile'}"]
    built = Page(run([*command, "--dump-dom", file.as_uri()], tmp_path).stdout)
    assert (len(built.having("added")), len(built.having("finding"))) == (SLIP.count("\n"), 1)
