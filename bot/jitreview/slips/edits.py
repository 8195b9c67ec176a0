"""The small edits of added lines that the line model finds plausible and the program allows."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from tree_sitter import Node

from jitreview.java import expressions
from jitreview.java.expressions import Call, as_call, bare, span
from jitreview.java.file import JavaFile, Replacement, replaced
from jitreview.java.members import Member, parameter_types
from jitreview.java.scopes import Scopes, Variable, modifiers_of
from jitreview.java.words import glue_tokens, sub_words
from jitreview.names.lexicon import INVERTING
from jitreview.reading import Reading

KINDS = ("variable", "member", "operator", "negation", "boolean", "swap")
# Evidence can carry an edit that the model finds about as likely as the code, but not an absurd one.
LEAST_NATS = -2.0
# A swap needs a pass of the model to itself, so only the likeliest few in a file get one.
LEAST_SWAP_SURPRISAL = 4.0
LINES_A_SWAP = 150
MOST_CROSSED = 6

OPERATOR_FAMILIES = [
    set(family.split()) for family in (b"< <= > >=", b"== !=", b"&& ||", b"+ -", b"* /", b"+= -=", b"++ --")
]


class Edit(NamedTuple):
    kind: str
    # The word that is replaced, or whose glue is.
    position: int
    # One replacement, or two for a swap.
    replacements: tuple[Replacement, ...]
    # How much likelier the model finds the edited code, and how surprising it finds the edit itself.
    nats: float
    doubt: float

    @property
    def span(self) -> range:
        return self.replacements[0].span

    @property
    def text(self) -> bytes:
        return self.replacements[0].text


def edited(text: bytes, span: range, edit: Edit) -> bytes:
    """The `span` of a file's text, with the edit made."""
    return replaced(text, span, edit.replacements)


class Proposer:
    def __init__(self, file: JavaFile, scopes: Scopes, reading: Reading, compounds: list[Node]) -> None:
        self._file, self._scopes, self._reading, self._compounds = file, scopes, reading, compounds

    def edits(self) -> Iterator[Edit]:
        words = self._file.words
        for position, (word, glue, _) in self._reading.opinions.items():
            for other, nats in word.choices:
                if nats >= LEAST_NATS and other != words.text[position]:
                    kind = self._kind_of_word(position, other)
                    if kind:
                        replacement = Replacement(self._file.word_span(position), other)
                        yield Edit(kind, position, (replacement,), nats, word.surprisal - nats)
            for other, nats in glue.choices:
                if nats >= LEAST_NATS and other != words.glue[position]:
                    for kind, replacement in self._glue_edit(position, other):
                        yield Edit(kind, position, (replacement,), nats, glue.surprisal - nats)
        yield from self._swaps()

    def _kind_of_word(self, position: int, other: bytes) -> str | None:
        file, word = self._file, self._file.words.text[position]
        if {word, other} == {b"true", b"false"}:
            return "boolean"
        if other not in self._scopes.positions or not other[:1].isalpha():
            return None
        node = file.node_at(position)
        if node.type != "identifier" or file.declares(position):
            return None
        receiver = expressions.selected_from(node)
        if receiver and receiver.type != "this":
            return "member" if self._is_selected_alike(position, other) else None
        if expressions.is_called(node):
            return "member" if self._are_twin_methods(word, other) else None
        mine, theirs = self._scopes.lookup(word, position), self._scopes.lookup(other, position)
        return "variable" if mine and theirs and self._may_replace(position, mine, theirs) else None

    def _may_replace(self, position: int, mine: Variable, theirs: Variable) -> bool:
        file, node = self._file, self._file.node_at(position)
        member = file.member_at(node.start_byte)
        in_static = member is not None and any(part.type == "static" for part in modifiers_of(member.node))
        is_constant = b"final" in theirs.modifiers and (
            b"final" not in mine.modifiers or theirs.kind != "field"
        )
        # Types are compared as written: with no build, nothing is known of subtypes.
        if mine.type != theirs.type and not expressions.takes_any_type(node):
            return False
        if in_static and theirs.kind == "field" and b"static" not in theirs.modifiers:
            return False
        if expressions.is_assigned(node) and is_constant:
            return False
        # Trading one unused variable for another mends nothing.
        return mine.kind == "field" or len(self._scopes.uses(mine)) > 1

    def _are_twin_methods(self, *names: bytes) -> bool:
        def signatures(name: bytes) -> set[object]:
            return {
                (
                    member.symbol.rpartition(".")[0],
                    bare(self._file, member.node.child_by_field_name("type")),
                    parameter_types(member, self._file.code),
                )
                for member in self._scopes.callables.get(name, ())
            }

        mine, theirs = map(signatures, names)
        return bool(mine) and mine <= theirs

    def _is_selected_alike(self, position: int, other: bytes) -> bool:
        """Whether the file shows that `other` is a sibling of this field, constant or method."""
        word = self._file.words.text[position]
        if word.isupper() != other.isupper():
            return False
        # The result's type is unknown, so the names must at least suggest that it is the same.
        is_call = self._file.words.glue[position].startswith(b"(")
        if is_call and not set(sub_words(word).split()) & set(sub_words(other).split()):
            return False
        nearest = sorted(self._scopes.positions[other], key=lambda place: abs(place - position))[:8]
        mine = self._selection(position)
        return any(self._selection(place) == mine for place in nearest)

    def _selection(self, position: int) -> tuple[bytes, int | None]:
        """The receiver's type or else its code, and the number of arguments."""
        file, node = self._file, self._file.node_at(position)
        receiver = expressions.selected_from(node)
        variable = self._scopes.lookup(bare(file, receiver), position - 1) if receiver else None
        call = as_call(file, expressions.with_receiver(node))
        return (variable and variable.type) or bare(file, receiver), len(call.arguments) if call else None

    def _glue_edit(self, position: int, other: bytes) -> Iterator[tuple[str, Replacement]]:
        file, where = self._file, self._file.glue_span(position)
        found = glue_tokens(file.code[where.start : where.stop])
        mine, theirs = [token[0] for token in found], [token[0] for token in glue_tokens(other)]
        at = next((i for i, pair in enumerate(zip(mine, theirs, strict=False)) if pair[0] != pair[1]), None)
        at = min(len(mine), len(theirs)) if at is None else at
        start = where.start + found[at].start() if at < len(mine) else where.stop
        place = range(start, start + len(b"".join(mine[at : at + 1])))
        node = file.root.descendant_for_byte_range(start, start + 1)
        if theirs == [*mine[:at], b"!", *mine[at:]]:
            # `!a == b` is not the opposite of `a == b`.
            holders = [part for part in expressions.ancestors(node or file.root) if part.start_byte == start]
            if not any(expressions.is_comparison(part) for part in holders):
                yield "negation", Replacement(range(start, start), b"!")
        elif mine == [*theirs[:at], b"!", *theirs[at:]]:
            yield "negation", Replacement(place, b"")
        elif len(mine) == len(theirs) and mine[at + 1 :] == theirs[at + 1 :] and node and node.parent:
            is_operator = node.parent.type.endswith("_expression") and b'"' not in bare(file, node.parent)[:1]
            if is_operator and any({mine[at], theirs[at]} <= family for family in OPERATOR_FAMILIES):
                yield "operator", Replacement(place, theirs[at])

    def _swaps(self) -> Iterator[Edit]:
        file, opinions = self._file, self._reading.opinions
        suspects = []
        for node in self._compounds:
            call = as_call(file, node)
            for first, second in self._swappable(call) if call else ():
                if first in opinions and second in opinions and not self._inverts(first):
                    surprisal = opinions[first].word.surprisal + opinions[second].word.surprisal
                    if call and crossed_parameters(file, self._scopes, call, first, second):
                        suspects.append((float("inf"), surprisal, first, second))
                    elif surprisal >= LEAST_SWAP_SURPRISAL and self._expects_other(first, second):
                        suspects.append((surprisal, surprisal, first, second))
        crossed = sum(rank == float("inf") for rank, *_ in suspects)
        most = max(2, min(crossed, MOST_CROSSED)) + len(self._reading.positions) // LINES_A_SWAP
        for _, surprisal, first, second in sorted(suspects, reverse=True)[:most]:
            text = list(file.words.text)
            text[first], text[second] = text[second], text[first]
            swapped = self._reading.models.line().read(text, file.words.glue, [first, second])
            doubt = sum(opinion.word.surprisal for opinion in swapped.values()) / 2
            replacements = tuple(Replacement(file.word_span(place), text[place]) for place in (first, second))
            yield Edit("swap", first, replacements, surprisal / 2 - doubt, doubt)

    def _inverts(self, position: int) -> bool:
        """Making the inverse of a thing is what crossed arguments are for."""
        file, start = self._file, self._file.words.starts[position]
        member, line = file.member_at(start), file.words_in(file.span_of(file.line_of(start)))
        names = [member.name.encode() if member else b"", *(file.words.text[at] for at in line[:40])]
        return any(INVERTING.search(sub_words(name)) for name in names)

    def _expects_other(self, first: int, second: int) -> bool:
        text, opinions = self._file.words.text, self._reading.opinions
        pairs = ((first, second), (second, first))
        return all(text[other] in dict(opinions[place].word.choices) for place, other in pairs)

    def _swappable(self, call: Call) -> Iterator[tuple[int, int]]:
        """The two names by which two arguments differ, such as the `x` and `y` of `(a.x, a.y)`."""
        file, (text, glue, *_) = self._file, self._file.words
        arguments = [file.words_in(span(argument)) for argument in call.arguments[:12]]
        for one, other in combinations([words for words in arguments if 0 < len(words) <= 4], 2):
            if len(one) == len(other) and glue[one[0] : one[-1]] == glue[other[0] : other[-1]]:
                differing = [(a, b) for a, b in zip(one, other, strict=True) if text[a] != text[b]]
                if len(differing) == 1 and self._are_alike(*differing[0]):
                    yield differing[0]

    def _are_alike(self, *positions: int) -> bool:
        words = self._file.words
        variables = [self._scopes.lookup(words.text[position], position) for position in positions]
        types = {variable.type if variable else b"" for variable in variables}
        nodes = [self._file.node_at(position) for position in positions]
        calls = {expressions.is_called(node) for node in nodes}
        return len(types) == len(calls) == 1 and all(node.type == "identifier" for node in nodes)


def crossed_parameters(file: JavaFile, scopes: Scopes, call: Call, *positions: int) -> list[bytes]:
    """The parameters of a callee in this file, if each of two arguments is named after the other's."""

    def names(member: Member) -> list[bytes]:
        parameters = member.node.children_by_field_name("parameters")[0].named_children
        return [bare(file, parameter.child_by_field_name("name")) for parameter in parameters]

    def likeness(argument: int, parameter: bytes) -> float:
        mine, theirs = (
            set(sub_words(word).split()) - {"get"} for word in (file.words.text[argument], parameter)
        )
        return len(mine & theirs) / max(len(mine | theirs), 1)

    callees = [names(member) for member in scopes.callables.get(call.name, ()) if not call.has_receiver]
    callees = [parameters for parameters in callees if len(parameters) == len(call.arguments)]
    if len(callees) != 1:
        return []
    offsets = [file.words.starts[position] for position in positions]
    slots = [i for offset in offsets for i, argument in enumerate(call.arguments) if offset in span(argument)]
    own = [callees[0][slot] for slot in slots]
    crossed = zip(positions, own, reversed(own), strict=True)
    return own if all(likeness(at, other) >= likeness(at, mine) + 0.4 for at, mine, other in crossed) else []
