"""A name for a block that is to become a method."""

from jitreview.java.file import JavaFile
from jitreview.java.members import Member
from jitreview.names.contexts import named_methods
from jitreview.names.suggesting import suggest
from jitreview.smells.extraction import Extraction


def block_name(file: JavaFile, member: Member, extraction: Extraction) -> bytes:
    """The name model is shown the method as it would be, with its caller."""
    result, span = extraction.result, extraction.span
    parameters = b", ".join(b"%b %b" % (it.type or b"Object", it.text) for it in extraction.parameters)
    gives = (result.type or b"Object") if result else b"Object" if extraction.returns else b"void"
    body = file.code[span.start : span.stop] + (b"return %b;" % result.text if result else b"")
    call = b"%b$(%b);" % (
        result.text + b" = " if result else b"",
        b", ".join(it.text for it in extraction.parameters),
    )
    owner = member.symbol.split(".")[-2:][0].encode()
    caller = b"void %b() { %b }" % (member.name.encode(), call)
    sketch = JavaFile(b"class %b { %b private %b $(%b) { %b } }" % (owner, caller, gives, parameters, body))
    taken = set(file.words.text)
    offered = (
        it.name.encode() for method in named_methods(sketch) if method.name == b"$" for it in suggest(method)
    )
    return next((name for name in offered if name not in taken), b"extracted")
