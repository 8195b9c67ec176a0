"""Code that makes no sense as it stands, whatever was meant. The model only has to find the way out."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from jitreview.java import expressions
from jitreview.java.expressions import Setting, bare, span
from jitreview.java.file import JavaFile
from jitreview.java.members import text_of
from jitreview.java.scopes import Variable, scopes_of
from jitreview.slips.case import Evidence, Strength
from jitreview.wording import quote

# What gives another value each time, such as `in.read()` or `i++`, may well be written twice.
_MOVES_ON = re.compile(
    rb"\+\+|--|(?<![=!<>])=(?!=)|\bnew\b"
    rb"|\b(?:next|getNext|read|poll|pop|take|remove|random|try|consume|accept|eat|skip|advance|parse|receive)\w*\("
    rb"|\b(?:mkdir|create|delete|add|put|offer|compareAnd|lock|await|find|match(?!es)|expect)\w*\("
    rb"|(?:[bB]uf|[bB]uffer|[iI]n|[sS]tream)\.get\w*\(\)|[tT]ime\w*\(\)|AndGet\(|getAnd\w+\("
    rb"|(?:[pP]arser|[sS]canner|[rR]eader|[lL]exer|[tT]okenizer)\.\w+\(\)"
)
_CONSTANT = re.compile(rb'null|true|false|""|-?\d[\w.]*|[A-Z_]+')
_CALL_ON_A_NUMBER = re.compile(rb"\w+\(\d[\w.]*\)")
_MOST_SETTINGS_APART = 8


class Oddity(NamedTuple):
    evidence: Evidence
    # Where the slip may lie, likeliest first.
    places: list[Node]


def _oddity(sentence: str, places: list[Node], *lines: int) -> Oddity:
    return Oddity(Evidence(sentence, Strength.CONCLUSIVE, lines), places)


def _quote(file: JavaFile, node: Node) -> str:
    return quote(text_of(node, file.code))


def _is_steady(file: JavaFile, node: Node) -> bool:
    return not _MOVES_ON.search(text_of(node, file.code))


def null_dereferenced(file: JavaFile, node: Node) -> Iterator[Oddity]:
    """`a == null && a.isEmpty()`"""
    check = expressions.as_null_check(node)
    if not check or not re.fullmatch(rb"[\w.]+", subject := bare(file, check.subject)):
        return
    for region in check.when_null:
        # Only the first mention counts: after it, or after any call for a field, it may have a value.
        mention = re.compile(rb"(?<![\w.])%b\b\s*(.)" % re.escape(subject))
        first = mention.search(file.code, *region.byte_range)
        if first:
            before = file.code[region.start_byte : first.start()]
            if first[1] in b".[" and not re.search(rb'[;"]|\w\s*\(.*\)', before, re.DOTALL):
                line = file.line_of(first.start())
                yield _oddity(
                    f"{quote(subject)} is null where line {line} uses it", [node.parent or node], line
                )
            return


def same_on_both_sides(file: JavaFile, node: Node) -> Iterator[Oddity]:
    """`a.x == a.x`, `size = size`, and `this.size = size` where no parameter has that name."""
    sides = expressions.two_sides(file, node)
    if not sides or len(span(sides[0])) > 200 or not _are_one(file, *sides):
        return
    # `x != x` is the test for NaN, `0.0 / 0.0` makes one, and `SIZE / SIZE` is there to be read.
    is_idiom = expressions.operator(node) in ("!=", "==") and _may_be_nan(file, sides[0])
    if not is_idiom and _is_steady(file, sides[0]) and not _is_constant(file, node, sides[0]):
        yield _oddity(f"{_quote(file, sides[1])} stands on both sides", [sides[1], sides[0]])


def _are_one(file: JavaFile, left: Node, right: Node) -> bool:
    name = bare(file, right)
    if right.type != "identifier" or bare(file, left) != b"this." + name:
        return bare(file, left) == name
    variable = scopes_of(file).lookup(name, file.words_in(span(right)).start)
    return variable is not None and variable.kind == "field" and _is_of_own_class(variable, left)


def _is_of_own_class(field: Variable, this: Node) -> bool:
    """In an inner class, `this.a` may be an inherited field and `a` that of the class around it."""
    while this.parent and this.type not in ("class_body", "enum_body"):
        this = this.parent
    return span(this) == field.scope


def _may_be_nan(file: JavaFile, side: Node) -> bool:
    if side.type != "field_access":
        return side.type in ("identifier", "array_access")
    name = re.escape(bare(file, side.child_by_field_name("field")))
    return bool(re.search(rb"\b(?:float|double)\s+%b\b" % name, file.code))


def _is_constant(file: JavaFile, node: Node, side: Node) -> bool:
    divides_or_subtracts = expressions.operator(node) in ("/", "-")
    named = bare(file, side).rpartition(b".")[2].isupper() or _CALL_ON_A_NUMBER.fullmatch(bare(file, side))
    return bool(divides_or_subtracts and named) or side.type.endswith(("literal", "true", "false"))


def repeated_condition(file: JavaFile, node: Node) -> Iterator[Oddity]:
    """`a == null || a == null`; an `else if` that asks what was asked before."""
    asked: dict[bytes, Node] = {}
    for link in expressions.chain(node):
        if not _is_steady(file, link):
            asked.clear()
        elif (earlier := asked.setdefault(bare(file, link), link)) != link:
            inner = link.named_children[0] if link.type == "parenthesized_expression" else link
            yield _oddity(f"{_quote(file, inner)} is tested twice", [link, earlier])


def set_twice(file: JavaFile, node: Node) -> Iterator[Oddity]:
    """`this.a = a; this.a = b;`"""
    recent: list[Setting] = []
    statements = node.named_children if expressions.is_block(node) else []
    settings = [expressions.as_setting(file, statement) for statement in statements]
    # What is set again and again is being added to, or stepped through its states.
    times = Counter(setting.target for setting in settings if setting)
    for setting in settings:
        # Any other statement might read what was set.
        recent = [earlier for earlier in recent if setting and not _may_read(file, setting, earlier)]
        if not setting:
            continue
        for earlier in recent:
            if (
                earlier.target == setting.target
                and times[setting.target] == 2
                and not _is_meant(file, earlier, setting)
            ):
                first, second = (file.line_of(each.name.start_byte) for each in (earlier, setting))
                sentence = f"{quote(setting.target)} on line {second} overwrites what line {first} set"
                yield _oddity(sentence, [setting.name, earlier.name], first, second)
        recent = [earlier for earlier in recent[-_MOST_SETTINGS_APART:] if earlier.target != setting.target]
        recent.append(setting)


def _is_meant(file: JavaFile, earlier: Setting, later: Setting) -> bool:
    """Starting at a constant is a habit, or is done for its effect, as is switching off and on again."""
    first, second = (bare(file, each.value) for each in (earlier, later))
    is_constant = [bool(_CONSTANT.fullmatch(value)) for value in (first, second)]
    # A handler may read a variable to tell how far the code got, and a call may be made for its effect.
    if b"." not in earlier.target and (
        expressions.is_in_try(earlier.name) or not _is_steady(file, earlier.value)
    ):
        return True
    is_reset = is_constant[0] and (b"." not in earlier.target or not is_constant[1])
    return is_reset or {first, second} == {b"true", b"false"}


def _may_read(file: JavaFile, later: Setting, earlier: Setting) -> bool:
    """Or change which object the earlier target belongs to."""
    *owner, name = re.findall(rb"[\w$\x80-\xff]+", earlier.target)
    value = text_of(later.value, file.code)
    if later.target != earlier.target and later.target.removeprefix(b"this.") in owner:
        return True
    # A setter is called on what was set, or a variable changes between two calls that may pass it on.
    is_receiver = later.target.removeprefix(b"this.").startswith(earlier.target.removeprefix(b"this.") + b".")
    if is_receiver or (earlier.is_call and not later.is_call):
        return True
    if owner and owner[0] != b"this":
        return bool(re.search(rb"\b%b\b" % re.escape(owner[0]), value))
    # `this.a = a` reads the parameter, not the field. Any call on the object itself might read the field.
    reads_name = name in value and not (owner and value == name)
    return reads_name or bool(re.search(rb"(?<![\w.])(?:this\b|[a-z]\w*\()", value))


def loop_overruns(file: JavaFile, node: Node) -> Iterator[Oddity]:
    """`i <= items.length` with `items[i]`; `i >= 0` with `i++`."""
    loop = expressions.as_counting_loop(file, node)
    if not loop:
        return
    counter, condition, body = re.escape(loop.counter), bare(file, loop.condition), bare(file, loop.body)
    # A body that compares the counter or leaves the loop may well stop in time.
    if re.search(rb"\b%b(?:<|>|==|!=)" % counter, body):
        return
    bound = re.fullmatch(rb"%b<=(.+)\.(?:length|length\(\)|size\(\))" % counter, condition)
    # A map may well be keyed from 1.
    from_zero = bare(file, loop.start).endswith(b"=0") or b".size()" not in condition
    if (
        bound
        and from_zero
        and re.search(rb"%b(?:\[%b\]|\.(?:get|charAt)\(%b\))" % (re.escape(bound[1]), counter, counter), body)
    ):
        sentence = f"in the last round {quote(loop.counter)} is past the end of {quote(bound[1])}"
        yield _oddity(sentence, [loop.condition])
    counts_up = bare(file, loop.update).strip(b"+") == loop.counter
    if counts_up and re.fullmatch(rb"%b>=?0" % counter, condition) and b"-1" in bare(file, loop.start):
        yield _oddity(f"the loop runs while {_quote(file, loop.condition)}, but counts up", [loop.update])


ODDITIES = (null_dereferenced, same_on_both_sides, repeated_condition, loop_overruns, set_twice)


def find_oddities(file: JavaFile, nodes: Iterable[Node]) -> Iterator[tuple[str, Oddity]]:
    """Each with the name of its kind."""
    for node in nodes:
        if not node.has_error:
            yield from ((test.__name__, oddity) for test in ODDITIES for oddity in test(file, node))
