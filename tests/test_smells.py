"""The four smell rules, through real repositories and the shipped classifiers."""

import random
import re
import sys

import pytest

from repositories import ROOT, run

SMELLS = "long-method,god-class,data-class,feature-envy"
FIXTURES = {path.name: path.read_text() for path in sorted((ROOT / "tests/fixtures/smells").glob("*.java"))}


def findings(repo, *command, rules=SMELLS):
    review = repo.review(*(command or ["check"]), "--only", rules)
    assert review["skipped"] == []
    return review["findings"]


def steps(count, first=0):
    """Four lines each."""
    return "".join(
        f"        if (order.size() > {n}) {{\n"
        f"            total += order.get({n}) * rate;\n"
        f'            log.add("step {n}: " + total);\n'
        "        }\n"
        for n in range(first, first + count)
    )


def pricing(body, name="Pricing", method="price"):
    return (
        f"class {name} {{\n    long {method}(List<Long> order, long rate, List<String> log) {{\n"
        f"        long total = 0;\n{body}        return total;\n    }}\n}}\n"
    )


@pytest.mark.parametrize("command", ["check", "scan"])
def test_exactly_the_marked_lines_are_reported(repo, command):
    repo.stage(FIXTURES)
    marked = {
        (name, number, marker[1])
        for name, source in FIXTURES.items()
        for number, line in enumerate(source.split("\n"), 1)
        if (marker := re.search(r"// expect: (\S+)", line))
    }
    assert {(it["path"], it["line"], it["rule"]) for it in findings(repo, command)} == marked


def test_each_smell_comes_with_a_way_out(repo):
    repo.stage(FIXTURES)
    found = {it["symbol"]: it for it in findings(repo)}
    render = found["Invoices.render"]
    block = "Lines {line}-{end_line} could become `".format(**render["related"][0])
    assert render["message"].startswith(f"`render` has 45 lines, complexity 15. {block}")
    assert "`balances`, `payments` with `chargeFine()`, `pay()`, `statement()`" in found["Library"]["message"]
    assert found["Courier.label"]["message"].endswith("It may belong in `Customer`.")
    assert {it["placement"] for it in found.values()} == {"summary"}


def test_growth_is_given_as_a_move_on_a_changed_line(repo):
    repo.commit({"Pricing.java": pricing(steps(2))})
    repo.stage({"Pricing.java": pricing(steps(17))})
    [finding] = findings(repo)
    assert finding["message"].startswith("`price` grew from 12 to 72 lines, complexity 3 to 18. Lines ")
    assert (finding["line"], finding["placement"]) == (12, "inline")


LONG = pricing(steps(74))
OLD_SMELL_EDITS = {
    "one literal": {"Pricing.java": LONG.replace("> 40)", "> 41)")},
    "one more branch": {"Pricing.java": pricing(steps(75))},
    "shortened": {"Pricing.java": pricing(steps(50)).replace("= 0", "= 1")},
    "wrapped": {"Pricing.java": LONG.replace(" * rate", "\n * rate").replace(") {", ")\n{")},
    "commented": {"Pricing.java": LONG.replace("        if", "        // Why.\n\n        if")},
    "renamed and edited": {"Pricing.java": pricing(steps(74, 1), method="cost").replace("rate", "factor")},
    "file renamed": {"Pricing.java": None, "Costs.java": pricing(steps(74), "Costs")},
    "moved": {"Pricing.java": "class Pricing {}\n", "Other.java": pricing(steps(74), "Other", "cost")},
    "given an overload": {
        "Pricing.java": LONG.replace(
            "log) {\n", "log) {\n return price(order, rate); }\n long price(List<Long> order, long rate) {\n"
        )
    },
    "split": {"Pricing.java": pricing(steps(40)), "Rest.java": pricing(steps(34, 40), "Rest", "rest")},
}


@pytest.mark.parametrize("files", OLD_SMELL_EDITS.values(), ids=OLD_SMELL_EDITS)
def test_an_old_smell_of_300_lines_is_not_brought_up(repo, files):
    repo.commit({"Pricing.java": LONG, "Other.java": pricing("", "Other", "cost")})
    repo.stage({name: source for name, source in files.items() if source})
    for name in files.keys() - {name for name, source in files.items() if source}:
        repo.git("rm", "-q", name)
    assert findings(repo) == []


def test_an_old_smell_made_clearly_worse_is_and_keeps_its_fingerprint(repo):
    repo.commit({"Pricing.java": LONG})
    [before] = findings(repo, "check", "HEAD")
    repo.stage({"Pricing.java": pricing(steps(90))})
    [after] = findings(repo)
    assert "grew from 300 to 364 lines" in after["message"]
    assert after["related"][0]["line"] >= 300
    assert (before["placement"], after["placement"]) == ("inline", "summary")
    assert after["fingerprint"] == before["fingerprint"]


def test_a_very_long_method_needs_no_branches(repo):
    repo.stage({"Pricing.java": pricing("        total += total * rate;\n" * 100)})
    assert [it["placement"] for it in findings(repo)] == ["inline"]


def test_mending_a_syntax_error_makes_no_method_new(repo):
    repo.commit({"Pricing.java": LONG.replace("> 40)", "> 40))")})
    repo.stage({"Pricing.java": LONG})
    assert findings(repo) == []


def test_a_row_of_guarded_settings_is_only_mentioned(repo):
    row = "".join(f"if (rate > {n} && log != null) {{\n log.add(order.get({n}));\n}}\n" for n in range(30))
    repo.stage({"Pricing.java": pricing(row)})
    assert [it["placement"] for it in findings(repo)] == ["summary"]


@pytest.mark.parametrize(("folder", "placement"), [("shop", "summary"), ("shop/old", "inline")])
def test_a_length_that_is_usual_in_its_folder_is_only_mentioned(repo, folder, placement):
    repo.commit({f"{folder}/{name}.java": pricing(steps(30), name) for name in "ABC"})
    repo.stage({"shop/Pricing.java": pricing(steps(20))})
    assert [it["placement"] for it in findings(repo)] == [placement]


def test_a_copy_is_new(repo):
    repo.commit({"Pricing.java": LONG})
    repo.stage({"Copy.java": pricing(steps(74), "Copy")})
    assert [it["symbol"] for it in findings(repo)] == ["Copy.price"]


def test_old_classes_can_be_edited_and_moved(repo):
    library, parcel = FIXTURES["Library.java"], FIXTURES["Parcel.java"]
    repo.commit({"Library.java": library, "Parcel.java": parcel})
    getter = "public int getGrams() { return weight; }\n    public int getWeight"
    repo.stage(
        {
            "Library.java": "class Library {}\n",
            "Branch.java": library.replace("class Library", "class Branch"),
            "Parcel.java": parcel.replace("public int getWeight", getter),
        }
    )
    assert findings(repo) == []


def test_a_class_that_grows_into_a_god_class(repo):
    library = FIXTURES["Library.java"]
    repo.commit({"Library.java": library[: library.index("    void chargeFine")] + "}\n"})
    repo.stage({"Library.java": library})
    [finding] = findings(repo)
    assert re.match(r"`Library` grew from \d+ to 167 lines, methods 7 to 16, fields 10,", finding["message"])


def test_a_class_without_state_is_split_by_its_calls(repo):
    def method(head, call=""):
        return f"{head}(List<Long> order) {{\n{steps(7)}{call}}}\n"

    jobs = "".join(
        method(f"void {job}", f"{job}1(order); {job}2(order);")
        + method(f"private void {job}1")
        + method(f"private void {job}2")
        for job in ("load", "price", "print", "send", "store", "undo", "verify")
    )
    repo.stage({"Jobs.java": f"class Jobs {{\n{jobs}}}"})
    [finding] = findings(repo, "scan", rules="god-class")
    assert "own: `load()`, `load1()`, `load2()`; `price()`" in finding["message"]


def test_a_class_that_loses_its_behaviour(repo):
    parcel = FIXTURES["Parcel.java"]
    work = "".join(
        f"void step{n}() {{ if (weight > {n}) new Van(sender).load(new Box()); }}\n" for n in range(9)
    )
    repo.commit({"Parcel.java": parcel.replace("private int weight;", work + "private long weight;", 1)})
    repo.stage({"Parcel.java": parcel})
    [finding] = findings(repo)
    assert "working methods 9 to 0" in finding["message"]


def test_a_scan_lists_more_than_a_review_of_a_change(repo):
    repo.stage({"Pricing.java": pricing(steps(8))})
    assert findings(repo) == []
    assert [it["placement"] for it in findings(repo, "scan")] == ["summary"]


def test_tests_and_suppressed_code_are_left_alone(repo):
    repo.stage(
        {
            "src/test/java/Pricing.java": LONG,
            "Checked.java": LONG.replace("long price", "@Test long price"),
            "Meant.java": LONG.replace(
                "    long price", "    // jitreview: ignore[long-method]\n    long price"
            ),
        }
    )
    assert findings(repo) == []


def test_feature_envy_is_off_until_enabled(repo):
    def rules():
        return [it["rule"] for it in repo.review()["findings"]]

    others = 'disable = ["ranking", "likely-slip"]\n'
    repo.stage({"Courier.java": FIXTURES["Courier.java"], ".jitreview.toml": others})
    assert "feature-envy" not in rules()
    repo.write({".jitreview.toml": others + 'enable = ["feature-envy"]'})
    assert "feature-envy" in rules()


def test_encoding_and_line_ends_change_nothing(repo):
    def summary(encode):
        repo.stage({name: encode(source.replace("Net ", "Größe ")) for name, source in FIXTURES.items()})
        return findings(repo)

    clean = summary(str.encode)
    assert len(clean) == 5
    assert summary(lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")) == clean
    assert summary(lambda text: text.replace("    ", "\t").encode("latin-1")) == clean


def test_no_edit_of_one_word_brings_up_a_smell(repo):
    chance, files = random.Random(5), dict(FIXTURES)
    first = repo.commit(files)
    for _ in range(12):
        for name, source in files.items():
            word = chance.choice(list(re.finditer(r"(?<=[ (])(?:\d+|[a-z]+[A-Z]\w+)\b", source)))
            files[name] = source[: word.end()] + "1" + source[word.end() :]
        repo.commit(files)
    reviews = repo.jitreview("log", f"{first}..HEAD", "--only", SMELLS, "--format", "json").stdout
    assert reviews.count('"findings": [], "skipped": []') == 12


def test_a_small_edit_measures_nothing(repo):
    repo.commit({"Pricing.java": LONG})
    repo.stage(OLD_SMELL_EDITS["one literal"])
    command = [sys.executable, "-v", "-m", "jitreview", "check", "--only", SMELLS]
    loaded = re.findall(r"^import '([\w.]+)'", run(command, repo.path).stderr, re.MULTILINE)
    assert "jitreview.smells.survey" in loaded
    assert "jitreview.java.lowering" not in loaded
