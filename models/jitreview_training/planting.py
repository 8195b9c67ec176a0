"""Plants slips that would compile: another variable of the same type, a kindred operator, and so on."""

import random
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from jitreview.changed_file import ChangedFile
from jitreview.java import expressions
from jitreview.java.file import JavaFile, Replacement
from jitreview.java.scopes import Scopes, Variable
from jitreview.java.words import glue_tokens
from jitreview.slips.edits import OPERATOR_FAMILIES, Edit, edited
from jitreview_training.slip_data import Slip, around

# A wrong name is nearly always one that stands close by.
_NEAR_WORDS = 40
_Way = Callable[[JavaFile, Scopes, int], Iterator[tuple[Replacement, ...]]]


def _variable_at(file: JavaFile, scopes: Scopes, position: int) -> Variable | None:
    node = file.node_at(position)
    is_use = node.type == "identifier" and not file.declares(position) and not expressions.is_called(node)
    variable = scopes.lookup(file.words.text[position], position) if is_use else None
    return variable if variable and variable.type else None


def _wrong_variable(file: JavaFile, scopes: Scopes, position: int) -> Iterator[tuple[Replacement, ...]]:
    if mine := _variable_at(file, scopes, position):
        near = set(file.words.text[max(0, position - _NEAR_WORDS) : position + _NEAR_WORDS]) - {mine.name}
        for name in sorted(near):
            if (other := scopes.lookup(name, position)) and other.type == mine.type:
                yield (Replacement(file.word_span(position), name),)


def _wrong_operator(file: JavaFile, _: Scopes, position: int) -> Iterator[tuple[Replacement, ...]]:
    where = file.glue_span(position)
    for token in glue_tokens(file.code[where.start : where.stop]):
        place = where[token.start() : token.end()]
        node = file.root.descendant_for_byte_range(place.start, place.stop)
        holder = node.parent if node else None
        if holder and holder.type.endswith("_expression") and b'"' not in expressions.bare(file, holder):
            kin = (other for family in OPERATOR_FAMILIES if token[0] in family for other in sorted(family))
            yield from ((Replacement(place, other),) for other in kin if other != token[0])


def _wrong_negation(file: JavaFile, _: Scopes, position: int) -> Iterator[tuple[Replacement, ...]]:
    text, glue, starts, _ends = file.words
    if text[position] in (b"true", b"false"):
        yield (Replacement(file.word_span(position), b"false" if text[position] == b"true" else b"true"),)
    elif glue[position - 1].endswith(b"!") and file.code[starts[position] - 1] == ord("!"):
        yield (Replacement(range(starts[position] - 1, starts[position]), b""),)
    elif (text[position - 1], glue[position - 1]) == (b"if", b"("):
        compares = any(map(expressions.is_comparison, expressions.ancestors(file.node_at(position))))
        yield from [] if compares else [(Replacement(range(starts[position], starts[position]), b"!"),)]


def _swapped_arguments(file: JavaFile, scopes: Scopes, position: int) -> Iterator[tuple[Replacement, ...]]:
    holder = file.node_at(position).parent
    call = expressions.as_call(file, holder.parent) if holder and holder.parent else None
    words = [file.words_in(expressions.span(argument)) for argument in call.arguments] if call else []
    if (range(position, position + 1), range(position + 1, position + 2)) in pairwise(words):
        one, other = (_variable_at(file, scopes, at) for at in (position, position + 1))
        if one and other and one.type == other.type and one.name != other.name:
            yield (
                Replacement(file.word_span(position), other.name),
                Replacement(file.word_span(position + 1), one.name),
            )


# As often as each comes among mined slips whose mend stands in the file.
_WAYS: dict[_Way, int] = {_wrong_variable: 9, _wrong_operator: 4, _wrong_negation: 5, _swapped_arguments: 2}


def planted_slips(files: Iterable[ChangedFile]) -> Iterator[Slip]:
    """At most one in the added lines of each file."""
    for file in files:
        new, scopes, chance = file.new, Scopes(file.new), random.Random(file.new.code)
        (way,) = chance.choices(list(_WAYS), list(_WAYS.values()))
        options = [
            (line, Edit("planted", position, replacements, 0.0, 0.0))
            for line in file.added_lines
            for position in new.words_in(new.span_of(line))
            for replacements in way(new, scopes, position)
            if all(new.line_of(replacement.span.start) == line for replacement in replacements)
        ]
        if options:
            line, edit = chance.choice(options)
            source = edited(new.source, range(len(new.source)), edit)
            yield Slip(around(file.path, source, line), line, new.bare_line(line))
