"""The names of the rules. Each has a module in `checks`, imported only when it runs."""

# Not a rule, but switched and suppressed like one: the order of the lines, and the risk.
RANKING = "ranking"

# Each rule, with the sentence that reports introduce it by.
RULES: dict[str, str] = {
    "likely-slip": "A wrong name, operator or order compiles, and is easy to read past.",
}
