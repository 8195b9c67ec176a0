"""The names of the rules. Each has a module in `checks`, imported only when it runs."""

# Not a rule, but switched and suppressed like one: the order of the lines, and the risk.
RANKING = "ranking"

# Each rule, with the sentence that reports introduce it by.
RULES: dict[str, str] = {
    "likely-slip": "A wrong name, operator or order compiles, and is easy to read past.",
    "misleading-name": "Callers trust a method's name, and seldom read its body.",
    "long-method": "A method that does many things is hard to read, to test and to change.",
    "god-class": "A class that does many jobs is touched by every change, and understood by nobody.",
    "data-class": "Where a class only holds data, the rules for that data end up scattered over its users.",
    "feature-envy": "A method that lives on another class's data has to change whenever that class does.",
    "duplicate-code": "A copy has to be found and mended each time that its original is.",
    "missed-twin": "A fault that is mended in one copy of some code usually lives on in the other.",
}
# Too often wrong to speak unasked. The `enable` setting and `--only` switch them on.
OFF_BY_DEFAULT = ("feature-envy",)
