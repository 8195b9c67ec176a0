"""DeepName's four contexts of a method, and its Javadoc. None of them shows the method's own name.

Callers and callees come from the method's file. Those elsewhere could only be found by the name.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from jitreview.java.declarations import has_body, modifiers, name_span, supertypes
from jitreview.java.file import JavaFile
from jitreview.java.javadoc import first_sentence
from jitreview.java.members import Member, text_of
from jitreview.java.outline import owner_of
from jitreview.java.steps import KEYWORDS, PRIMITIVES
from jitreview.java.words import is_text_literal
from jitreview.names.items import MASKED, Item, Role, detail_of, distinct_parts
from jitreview.names.spelling import Parts, parts_of

MOST_SIGNATURE_WORDS = 18
FIRST_BODY_WORDS, LAST_BODY_WORDS = 28, 12
MOST_FIELDS = 3
MOST_SIBLINGS = 5
# Only this many on either side are compared, so that a class of thousands of methods costs no more.
SIBLING_REACH = 20
MOST_CALLERS = 2
MOST_CALLEES = 2
MOST_JAVADOC_WORDS = 12

_PLAIN = KEYWORDS | PRIMITIVES | {b"public", b"protected", b"private", b"static", b"final"}
_NOT_TELLING = (b"}", b"final", b"this")
_FILLERS = (b"a", b"an", b"the", b"this", b"that", b"given", b"specified")
_PROSE_WORD = re.compile(rb"(#?)([A-Za-z]\w*)(\(?)")


class Surroundings:
    """What the methods of one file share."""

    def __init__(self, file: JavaFile) -> None:
        self.file = file
        self.methods: dict[str, list[Member]] = defaultdict(list)
        self.fields: dict[str, list[Member]] = defaultdict(list)
        self.classes: dict[str, Member] = {}
        for member in file.members:
            if member.kind == "class":
                self.classes[member.symbol] = member
            elif member.kind in ("method", "field"):
                (self.methods if member.kind == "method" else self.fields)[owner_of(member.symbol)].append(
                    member
                )
        self._words: dict[int, dict[bytes, None]] = {}

    def word_of(self, member: Member) -> bytes:
        """Its name, in the file's encoding."""
        place = name_span(member)
        return self.file.code[place.start : place.stop]

    def words_of(self, member: Member) -> dict[bytes, None]:
        """Each once, in order, without its own name. What is called ends in `(`."""
        if member.node.id not in self._words:
            text, places = self.file.words.text, self.file.words_in(member.span)
            words = dict.fromkeys(text[at] + b"(" if self.is_call(at) else text[at] for at in places)
            words.pop(self.word_of(member) + b"(", None)
            self._words[member.node.id] = words
        return self._words[member.node.id]

    def is_call(self, position: int) -> bool:
        """Or the declaration of a method, or a reference to one."""
        glue = self.file.words.glue
        return glue[position][:1] == b"(" or glue[position - 1].endswith(b"::")

    @cached_property
    def own_calls(self) -> dict[bytes, list[int]]:
        """Where the file calls each name with no receiver but `this`."""
        text, glue, *_ = self.file.words
        declared = {self.word_of(method) for methods in self.methods.values() for method in methods}
        calls = defaultdict(list)
        for at in (at for at, word in enumerate(text) if word in declared and self.is_call(at)):
            is_own = text[at - 1] == b"this" or not glue[at - 1].endswith((b".", b"::"))
            if is_own and not self.file.declares(at):
                calls[text[at]].append(at)
        return calls

    @cached_property
    def things(self) -> frozenset[str]:
        """The parts of all that the file's code speaks of, but for the names of its own methods."""
        words = {*self.file.words.text} - self.by_name.keys()
        words |= {field.name.encode() for fields in self.fields.values() for field in fields}
        return frozenset(part for word in words if not is_text_literal(word) for part in parts_of(word))

    @cached_property
    def by_name(self) -> dict[bytes, Member]:
        return {self.word_of(method): method for methods in self.methods.values() for method in methods}


class Method:
    """A method in its file, with its name hidden."""

    def __init__(self, around: Surroundings, member: Member) -> None:
        self.around, self.file, self.member = around, around.file, member
        self.name, self.owner = around.word_of(member), owner_of(member.symbol)

    @property
    def overrides(self) -> bool:
        return b"@Override" in modifiers(self.file, self.member)

    @property
    def inherited(self) -> list[bytes]:
        """The simple names that its class extends, then those that it implements."""
        holder = self.around.classes.get(self.owner)
        clauses = ("extends", "implements")
        return (
            [name for clause in clauses for name in supertypes(self.file, holder, clause)] if holder else []
        )

    def places(self, field: str) -> range:
        node = self.member.node.child_by_field_name(field)
        return self.file.words_in(range(*node.byte_range)) if node else range(0)

    def parts_at(self, position: int) -> Parts:
        word = self.file.words.text[position]
        if is_text_literal(word):
            return tuple(part for parts in self.prose(word[:120]) for part in parts)
        return MASKED if word == self.name and self.around.is_call(position) else parts_of(word)

    def prose(self, text: bytes) -> Iterator[Parts]:
        """In prose, `close` is a word like any other, and only `close()` or `#close` is the name."""
        for link, word, call in _PROSE_WORD.findall(text):
            if word == self.name and (link or call or len(parts_of(word)) > 1):
                yield MASKED
            elif word.lower() not in _FILLERS:
                yield parts_of(word)

    def item(self, role: Role, position: int) -> Item:
        text, glue, *_ = self.file.words
        role = Role.TEXT if role == Role.BODY and is_text_literal(text[position]) else role
        return Item(role, detail_of(glue[position]), self.parts_at(position))

    def summary(self, words: Iterable[bytes]) -> Parts:
        telling = (word for word in words if word.rstrip(b"(") not in _PLAIN and not is_text_literal(word))
        return distinct_parts(parts_of(word) for word in telling if word != self.name + b"(")

    def siblings(self) -> list[tuple[float, int, Member]]:
        """The nearby methods of other names, most alike first, each with its likeness and its distance."""
        methods = self.around.methods[self.owner]
        place = bisect_left(methods, self.member.node.start_byte, key=lambda method: method.node.start_byte)
        mine, found = self.around.words_of(self.member).keys(), []
        for index in range(max(0, place - SIBLING_REACH), min(len(methods), place + SIBLING_REACH + 1)):
            if methods[index].name != self.member.name:
                theirs = self.around.words_of(methods[index]).keys() - {self.name + b"("}
                shared = len(mine & theirs)
                found.append(
                    (shared / max(1, len(mine) + len(theirs) - shared), index - place, methods[index])
                )
        return sorted(found, key=lambda entry: (-entry[0], abs(entry[1]), entry[1]))


def is_nameable(member: Member) -> bool:
    return member.kind == "method" and has_body(member) and not member.node.has_error


def named_methods(file: JavaFile) -> Iterator[Method]:
    around = Surroundings(file)
    return (Method(around, member) for member in file.members if is_nameable(member))


def internal(method: Method) -> Iterator[Item]:
    text = method.file.words.text
    whole, result, parameters, body = (
        method.file.words_in(method.member.span),
        *map(method.places, ("type", "parameters", "body")),
    )
    name = method.places("name").start
    signature = [
        at for at in range(whole.start, body.start or whole.stop) if at != name and text[at] != b"final"
    ]
    # Long annotations give way to the result and the parameters.
    head = [at for at in signature if at < result.start]
    for at in (head if len(head) <= 6 else head[:3] + head[-3:]) + signature[len(head) :][
        :MOST_SIGNATURE_WORDS
    ]:
        role = Role.RESULT if at in result else Role.PARAMETER if at in parameters else Role.SIGNATURE
        yield method.item(role, at)
    telling = [at for at in body if text[at] not in _NOT_TELLING]
    for at in telling[:FIRST_BODY_WORDS] + telling[FIRST_BODY_WORDS:][-LAST_BODY_WORDS:]:
        yield method.item(Role.BODY, at)


def enclosing(method: Method) -> Iterator[Item]:
    around, file = method.around, method.file
    if holder := around.classes.get(method.owner):
        yield Item(Role.CLASS, detail_of(holder.node.type.encode()), parts_of(around.word_of(holder)))
        for name in method.inherited[:2]:
            yield Item(Role.SUPERTYPE, 0, parts_of(name))
    if outer := around.classes.get(owner_of(method.owner)):
        yield Item(Role.CLASS, 0, parts_of(around.word_of(outer)))
    mine = around.words_of(method.member)
    used = [field for field in around.fields[method.owner] if field.name.encode() in mine]
    for field in used[:MOST_FIELDS]:
        written = text_of(field.node.child_by_field_name("type"), file.code)
        yield Item(Role.FIELD, detail_of(written), parts_of(field.name.encode()) + parts_of(written)[:2])


def sibling(method: Method) -> Iterator[Item]:
    around, siblings = method.around, method.siblings()
    adjacent = [entry for entry in siblings[MOST_SIBLINGS - 2 :] if abs(entry[1]) == 1]
    for rank, (likeness, distance, other) in enumerate(siblings[: MOST_SIBLINGS - 2] + adjacent):
        result = text_of(other.node.child_by_field_name("type"), method.file.code)
        same_result = result == text_of(method.member.node.child_by_field_name("type"), method.file.code)
        detail = round(likeness * 9) + 10 * (max(-2, min(2, distance)) + 2) + 50 * same_result
        yield Item(Role.SIBLING, detail, parts_of(around.word_of(other)))
        if rank == 0:
            # What turns the sibling's body into this one often turns its name into this one's, too.
            mine, theirs = around.words_of(method.member), around.words_of(other)
            yield Item(Role.SIBLING_ALONE_HAS, 0, method.summary(word for word in theirs if word not in mine))
            yield Item(Role.SIBLING_LACKS, 0, method.summary(word for word in mine if word not in theirs))


def interaction(method: Method) -> Iterator[Item]:
    around, file = method.around, method.file
    calls = ((at, file.member_at(file.words.starts[at])) for at in around.own_calls.get(method.name, ())[:20])
    others = [(at, caller) for at, caller in calls if caller and caller.name != method.member.name]
    for at, caller in others[:MOST_CALLERS]:
        yield Item(Role.CALLER, detail_of(caller.kind.encode()), parts_of(caller.name.encode()))
        yield from (method.item(Role.CALL_SITE, near) for near in range(max(0, at - 2), at + 2))
    called = (around.by_name.get(file.words.text[at]) for at in method.places("body") if around.is_call(at))
    callees = {callee.name: callee for callee in called if callee and callee.name != method.member.name}
    for callee in list(callees.values())[:MOST_CALLEES]:
        yield Item(Role.CALLEE, 0, method.summary(reversed(around.words_of(callee))))


def javadoc(method: Method) -> Iterator[Item]:
    words = list(method.prose(first_sentence(method.file, method.member)[:400]))
    return (Item(Role.JAVADOC, 0, parts) for parts in words[:MOST_JAVADOC_WORDS])


def statements(method: Method) -> Iterator[Item]:
    from jitreview.names.graph_contexts import statement_items

    return statement_items(method)


def paths(method: Method) -> Iterator[Item]:
    from jitreview.names.graph_contexts import path_items

    return path_items(method)


CONTEXTS: dict[str, Callable[[Method], Iterator[Item]]] = {
    context.__name__: context
    for context in (internal, enclosing, sibling, interaction, javadoc, statements, paths)
}
ROLES_OF = {
    "internal": (Role.SIGNATURE, Role.RESULT, Role.PARAMETER, Role.BODY, Role.TEXT),
    "enclosing": (Role.CLASS, Role.SUPERTYPE, Role.FIELD),
    "sibling": (Role.SIBLING, Role.SIBLING_ALONE_HAS, Role.SIBLING_LACKS),
    "interaction": (Role.CALLER, Role.CALL_SITE, Role.CALLEE),
    "javadoc": (Role.JAVADOC,),
    "statements": (Role.STATEMENT,),
    "paths": (Role.PATH,),
}
