"""The names of the rules. Each has a module in `checks`, imported only when it runs."""

# Not a rule, but switched and suppressed like one: the order of the lines, and the risk.
RANKING = "ranking"

# Each rule, with the sentence that reports introduce it by.
RULES: dict[str, str] = {
    "likely-slip": "Code like this is often a slip of the hand that compiles: a wrong name, operator or order.",
    "duplicate-code": "A copy has to be found and mended each time that its original is.",
    "missed-twin": "A fault that is mended in one copy of some code usually lives on in the other.",
}
