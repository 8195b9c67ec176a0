"""Java methods to copy, and the clone rules' findings in a repository."""

import re

from repositories import ROOT

RULES = "duplicate-code,missed-twin"

TOTAL = """\
    long total(List<Item> items, Coupon coupon) {
        long sum = 0;
        int counted = 0;
        for (Item item : items) {
            if (item.isGift() || item.quantity() < 1) {
                continue;
            }
            long price = item.unitPrice().multiply(item.quantity()).cents();
            sum += price;
            counted++;
        }
        if (counted > BULK_LIMIT) {
            sum -= Math.round(sum * BULK_DISCOUNT);
        }
        coupon.redeem(sum, "café");
        return Math.max(0, sum - coupon.value());
    }
"""
GUARDED = TOTAL.replace("item.isGift()", "item == null || item.isGift()")


def holding(name, *members):
    """A class whose first member starts on line 2."""
    return f"class {name} {{\n{''.join(members)}}}\n"


def renamed(code, **names):
    return re.sub(r"\w+", lambda word: names.get(word[0], word[0]), code)


def findings(repo, *arguments, rules=RULES, **options):
    review = repo.review(*(arguments or ["check"]), "--only", rules, **options)
    assert review["skipped"] == []
    return review["findings"]


def links(found):
    """Each finding's file, with the files that it points to."""
    return sorted((finding["path"], *(place["path"] for place in finding["related"])) for finding in found)


def assert_as_marked(repo, name, rule):
    """In a fixture, a line that starts with `//-` is there only before the change, one that ends with `//+`
    only after it, and `// inline` or `// summary` marks each line that must be reported."""
    lines = (ROOT / "tests/fixtures" / name).read_text(encoding="utf-8").split("\n")
    new = re.compile(r"//\+$|// (inline|summary)$")
    before, inside = [], False
    for line in lines:
        # All between `//+{` and `//+}` is new.
        inside = (inside or line.endswith("//+{")) and not line.endswith("//+}")
        if not inside and not new.search(line):
            before.append(line.replace("//-", "", 1))
    repo.commit({name: "\n".join(before)})
    repo.stage({name: "\n".join(lines)})
    marks = ((number, new.search(line)) for number, line in enumerate(lines, 1))
    found = findings(repo, rules=rule)
    assert sorted((it["line"], it["placement"]) for it in found) == [
        (n, m[1]) for n, m in marks if m and m[1]
    ]
    return {finding["symbol"].rpartition(".")[2]: finding for finding in found}
