"""Input that has broken other review tools, each case beside a slip that must still be found."""

import pytest

from repositories import ROOT, places

SLIP = (ROOT / "examples/Range.java").read_text()


def with_member(member):
    """It stands on the line after the slip's method, which is line 22."""
    return SLIP.rstrip().removesuffix("}") + f"    {member}\n}}\n"


def reported(review):
    return [(it["rule"], it["path"], it["line"]) for it in review["findings"]]


@pytest.mark.parametrize(
    "member",
    [
        "void log(String @Nullable ... parts) { out.println(parts); }",
        "int rate(int zone) { return switch (zone) { case 1 -> 2; default -> 3; }; }",
        "Range setSize(int n) { this.size = n; return this; }",
        "class Slider extends JSlider { @Override int setValue(int v) { return value; } }",
    ],
    ids=["annotated varargs", "switch expression", "fluent setter", "name from a library's class"],
)
def test_a_member_that_trips_other_tools_is_ranked_and_gets_no_finding(repo, member):
    repo.stage({"Range.java": with_member(member)})
    review = repo.review()
    assert (reported(review), review["skipped"]) == ([("likely-slip", "Range.java", 17)], [])
    assert ("Range.java", 22) in places(review)


def test_a_file_that_is_not_utf_8_is_reviewed_and_so_is_the_next(repo):
    latin = with_member("// café").replace("Range", "Band").encode("latin-1")
    repo.stage({"Band.java": latin, "Range.java": SLIP})
    slips = [found for found in reported(repo.review()) if found[0] == "likely-slip"]
    assert sorted(slips) == [("likely-slip", "Band.java", 17), ("likely-slip", "Range.java", 17)]


def test_a_line_added_to_a_file_without_a_last_line_end(repo):
    repo.commit({"Cart.java": "class Cart {}\nclass Shop {}"})
    repo.stage({"Cart.java": "class Cart {}\nclass Shop {}\nclass Till {}"})
    assert places(repo.review()) == [("Cart.java", 3)]


def test_code_that_starts_like_a_header_of_a_patch(repo):
    repo.commit({"Cart.java": "class Cart {\nvoid add(int i) {\n--i;\nlog(i);\n}\n}\n"})
    repo.stage({"Cart.java": "class Cart {\nvoid add(int i) {\nlog(i);\n++i;\n}\n}\n"})
    review = repo.review()
    assert places(review) == [("Cart.java", 4)]
    assert "Cart.add" in [member["symbol"] for member in review["touched"]]


def test_a_partial_clone_that_says_so_in_the_older_way(repo, tmp_path):
    repo.commit({"Range.java": SLIP.replace("lower != null && price >", "upper != null && price >")})
    repo.commit({"Range.java": SLIP})
    clone = repo.clone(tmp_path / "clone", "--filter=blob:none", "--no-checkout")
    clone.git("config", "core.repositoryFormatVersion", "1")
    clone.git("config", "extensions.partialClone", "origin")
    review = clone.review("check", "HEAD")
    assert (reported(review), places(review)) == ([("likely-slip", "Range.java", 17)], [("Range.java", 17)])
