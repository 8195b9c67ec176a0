"""Counts the constructs that stand on each line, and those that enclose it."""

from collections import Counter

from jitreview.java.file import JavaFile
from jitreview.java.grammar import captures

# Each captures one token, so that a construct that is wrapped counts on one line.
_ON_A_LINE = {
    "calls": "(method_invocation name: (_) @)",
    "arguments": '(argument_list "," @)',
    "creations": '["new"] @',
    "assignments": "(assignment_expression operator: _ @)",
    "steps": '["++" "--"] @',
    "locals": "(local_variable_declaration type: (_) @)",
    "parameters": "(formal_parameter name: (_) @)",
    "orderings": '(binary_expression operator: ["<" "<=" ">" ">="] @)',
    "equalities": '["==" "!="] @',
    "connectives": '["&&" "||"] @',
    "negations": '["!"] @',
    "sums": '(binary_expression operator: ["+" "-"] @)',
    "arithmetic": '(binary_expression operator: ["*" "/" "%" "&" "|" "^" "<<" ">>" ">>>"] @)',
    "indexings": '(array_access "[" @)',
    "casts": '(cast_expression "(" @)',
    "type_tests": '["instanceof"] @',
    "choices": '(ternary_expression "?" @)',
    "lambdas": '["->" "::"] @',
    "ifs": '["if"] @',
    "elses": '["else"] @',
    "loops": '["for" "while"] @',
    "cases": '["case" "switch" "break" "continue"] @',
    "returns": '["return"] @',
    "throws": '["throw"] @',
    "handlers": '["try" "catch" "finally"] @',
    "locking": '["synchronized" "volatile"] @',
    "modifiers": '["public" "protected" "private" "static" "abstract"] @',
    "selves": "[(this) (super)] @",
    "nulls": "(null_literal) @",
    "booleans": "[(true) (false)] @",
    "numbers": "[(decimal_integer_literal) (hex_integer_literal) (decimal_floating_point_literal)] @",
    "texts": "[(string_literal) (character_literal)] @",
    "types": "(type_identifier) @",
}
_AROUND_A_LINE = {
    "in_blocks": "[(block) (constructor_body) (switch_block)] @",
    "in_loops": "[(for_statement) (enhanced_for_statement) (while_statement) (do_statement)] @",
    "in_ifs": "(if_statement) @",
    "in_conditions": "(if_statement condition: (_) @)",
    "in_tries": "[(try_statement) (try_with_resources_statement)] @",
    "in_catches": "(catch_clause) @",
    "in_lambdas": "(lambda_expression) @",
    "in_throws": "(throw_statement) @",
    "in_returns": "(return_statement) @",
    "in_arguments": "(argument_list) @",
    "in_annotations": "[(annotation) (marker_annotation)] @",
    "in_arrays": "(array_initializer) @",
}
CONSTRUCTS = (*_ON_A_LINE, *_AROUND_A_LINE)
_QUERY = "\n".join(
    pattern.replace("@", f"@{name}") for name, pattern in (_ON_A_LINE | _AROUND_A_LINE).items()
)


def count_constructs(file: JavaFile, lines: range) -> dict[int, Counter[str]]:
    counts: dict[int, Counter[str]] = {line: Counter() for line in lines}
    span = range(file.span_of(lines[0]).start, file.span_of(lines[-1]).stop)
    for name, nodes in captures(_QUERY, file.root, span).items():
        for node in nodes:
            first = file.line_of(node.start_byte)
            last = file.line_of(node.end_byte - 1) if name in _AROUND_A_LINE else first
            for line in range(max(first, lines.start), min(last + 1, lines.stop)):
                counts[line][name] += 1
    return counts
