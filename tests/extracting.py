"""Carries out proposed extractions, as a developer would."""

from jitreview.java.declarations import modifiers
from jitreview.java.members import text_of


def carried_out(file, proposals):
    """The file's source after each (member, extraction), of which there is one at most for a member."""
    source = file.source
    for member, extraction in sorted(proposals, key=lambda it: -it[0].span.start):
        span, end = extraction.span, member.span.stop
        call, method = _call_and_method(file, member, extraction)
        source = source[: span.start] + call + source[span.stop : end] + method + source[end:]
    return source


def _call_and_method(file, member, extraction):
    span, result = extraction.span, extraction.result
    name = b"extracted%d" % span.start
    call = b"%b(%b);" % (name, b", ".join(value.text for value in extraction.parameters))
    body = b"".join(b"%b %b;\n" % (value.type, value.text) for value in extraction.scratch)
    body += file.source[span.start : span.stop]
    result_type = b"void"
    if result:
        result_type, body = result.type, body + b"\nreturn %b;" % result.text
        call = b"%b %b = %b" % (result.type if result.declared_at in span else b"", result.text, call)
    elif extraction.returns:
        result_type = text_of(member.node.child_by_field_name("type"), file.code) or b"void"
        call = call + b" return;" if result_type == b"void" else b"return " + call
    thrown = _exceptions_allowed(file, span)
    return call, b"\nprivate %b %b %b %b(%b) %b {\n%b\n}" % (
        b"static" if b"static" in modifiers(file, member) else b"",
        text_of(member.node.child_by_field_name("type_parameters"), file.code),
        result_type,
        name,
        b", ".join(b"%b %b" % (value.type, value.text) for value in extraction.parameters),
        b"throws " + b", ".join(thrown) if thrown else b"",
        body,
    )


def _exceptions_allowed(file, span):
    """Those that the handlers around the block catch, and those that its method declares."""
    thrown, node = [], file.root.descendant_for_byte_range(span.start, span.stop)
    while node.type not in ("lambda_expression", "method_declaration", "constructor_declaration"):
        holder = node.parent
        for part in holder.named_children:
            if part.type == "catch_clause" and node == holder.child_by_field_name("body"):
                caught = next(it for it in part.named_children[0].named_children if it.type == "catch_type")
                thrown += text_of(caught, file.code).split(b"|")
            elif part.type == "throws":
                thrown += [text_of(it, file.code) for it in part.named_children]
        node = holder
    return thrown
