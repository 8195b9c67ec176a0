"""What a method's name claims, beside what its code shows."""

from functools import cached_property

from jitreview.java.expressions import bare
from jitreview.java.members import parameter_types
from jitreview.names.contexts import Method
from jitreview.names.lexicon import GIVING, QUESTIONS, is_among, is_telling
from jitreview.names.spelling import Parts, parts_of

_MOST_WORDS = 600


class Claim:
    def __init__(self, method: Method) -> None:
        self.method, self.name = method, method.member.name
        self.parts = parts_of(method.name)
        self.verb, self.subject = "".join(self.parts[:1]), self.parts[1:]
        self.result = bare(method.file, method.member.node.child_by_field_name("type"))
        self.parameters = parameter_types(method.member, method.file.code)

    @cached_property
    def body(self) -> bytes:
        """Without layout, braces or `this.`"""
        code = bare(self.method.file, self.method.member.node.child_by_field_name("body"))
        return code[1:-1].replace(b"this.", b"")

    @property
    def is_void(self) -> bool:
        return self.result == b"void"

    @property
    def is_boolean(self) -> bool:
        return b"boolean" in self.result.lower()

    @cached_property
    def shown(self) -> frozenset[str]:
        """The parts of all words in the signature and the body, except the name that is declared."""
        method, text = self.method, self.method.file.words.text
        name, places = method.places("name").start, method.file.words_in(method.member.span)[:_MOST_WORDS]
        return frozenset(part for at in places if at != name for part in parts_of(text[at]))

    @cached_property
    def unfounded(self) -> Parts:
        """The parts of the name that the method's own words do not bear out."""
        missing = [part for part in self.subject if is_telling(part) and not is_among(part, self.shown)]
        return tuple(missing if self._has_fitting_verb() else [self.verb, *missing])

    def _has_fitting_verb(self) -> bool:
        if self.verb in QUESTIONS:
            return self.is_boolean
        if self.verb in GIVING:
            return not self.is_void
        if self.verb == "set":
            return bool(self.parameters) and (b"=" in self.body or "set" in self.shown)
        return not is_telling(self.verb) or is_among(self.verb, self.shown)
