"""Plans the rename of a method with all that overrides or uses it, or says why that cannot be proven safe."""

import re
from collections import defaultdict
from collections.abc import Iterator

from jitreview.errors import Failure
from jitreview.java.declarations import INHERITED_BY_ALL
from jitreview.java.hierarchy import Class, Declared, Sources, Unit, Unknown
from jitreview.java.mentions import mentions
from jitreview.java.resolution import KNOWN_SUPERTYPES
from jitreview.names.spelling import RESERVED
from jitreview.names.vetoes import framework_annotations


class Refusal(Failure):
    pass


class Rename:
    def __init__(self, sources: Sources, method: Declared, new: str) -> None:
        self._sources, self._method, self.new = sources, method, new.encode()
        self.old = method.owner.unit.text(method.node, "name")
        self.is_private = b"private" in method.modifiers()
        # The methods that must keep one name, and every class that inherits one or is inherited beside one.
        self._family, self._relatives = [method], list[Class]()

    def offsets(self) -> dict[str, list[int]]:
        """Where the old name stands, by path."""
        self._check_names()
        try:
            self._gather_family()
        except Unknown:
            raise Refusal(
                "a supertype of its class, or of a subclass, cannot be told from the sources"
            ) from None
        self._check_collisions()
        found = defaultdict(list)
        for method in self._family:
            found[method.owner.unit.path].append(method.name_at)
        for unit in [self._method.owner.unit] if self.is_private else self._sources.mentioning(self.old):
            found[unit.path] += self._uses_in(unit)
        return {path: sorted(offsets) for path, offsets in found.items() if offsets}

    def _check_names(self) -> None:
        new = self.new.decode()
        if not re.fullmatch(r"[A-Za-z_$][\w$]*", new, re.ASCII) or new in RESERVED or self.new == self.old:
            raise Refusal(f"'{new}' is not a new name for a method")
        if {new, self.old.decode(errors="replace")} & (INHERITED_BY_ALL | {"main"}):
            raise Refusal("the platform gives one of the two names a meaning")

    def _gather_family(self) -> None:
        is_inherited = not {b"private", b"static"} & self._method.modifiers()
        for member in self._family:
            if marks := framework_annotations(member.modifiers() - {b"@Override"}):
                raise Refusal(
                    f"{min(marks).decode(errors='replace')} at {member.place} may depend on the name"
                )
            if b"native" in member.modifiers():
                raise Refusal(f"native code depends on the name at {member.place}")
            for below in [member.owner] if self.is_private else self._sources.descendants(member.owner):
                inside, outside = self._sources.ancestry(below)
                for name in outside:
                    if {self.old, self.new} & set(KNOWN_SUPERTYPES.get(name, [self.old])):
                        where = below.unit.place(below.node.start_byte)
                        raise Refusal(
                            f"{where} inherits from {name.decode(errors='replace')}, from outside the project"
                        )
                fresh = [it for it in inside if it not in self._relatives]
                self._relatives += fresh
                others = (it for holder in fresh for it in holder.methods(self.old) if it not in self._family)
                self._family += [it for it in others if is_inherited and _overrides(it, member)]

    def _check_collisions(self) -> None:
        for holder in self._relatives:
            is_record = holder.node.type == "record_declaration"
            if holder.methods(self.new) or (
                is_record and (holder.field_type(self.new) or holder.field_type(self.old))
            ):
                raise Refusal(
                    f"the class at {holder.unit.place(holder.node.start_byte)} has a method of that name"
                )
        # The renamed method would hide what these calls mean now.
        for unit in {holder.unit for holder in self._relatives}:
            self._check_nothing_is_hidden(unit)

    def _check_nothing_is_hidden(self, unit: Unit) -> None:
        words = unit.file.words
        for at in unit.scopes.positions.get(self.new, ()):
            if words.glue[at].startswith(b"(") and not words.glue[at - 1].endswith(b"."):
                raise Refusal(f"{unit.place(words.starts[at])} has another method of that name")

    def _uses_in(self, unit: Unit) -> Iterator[int]:
        if unit.file.broken:
            raise Refusal(f"{unit.place(unit.file.broken[0].start)} has a syntax error")
        for at in unit.scopes.positions.get(b'"%b"' % self.old, ()):
            raise Refusal(f"{unit.place(unit.file.words.starts[at])} has the name in a string")
        is_used = False
        for mention in mentions(self._sources, unit, self.old):
            if mention.arguments is not None and not any(it.takes(mention.arguments) for it in self._family):
                continue
            try:
                ours = {method in self._family for method in mention.meanings()}
            except Unknown:
                raise Refusal(
                    f"the {mention.kind} at {unit.place(mention.offset)} may or may not mean it"
                ) from None
            if ours == {True, False} and mention.kind != "link":
                raise Refusal(f"the {mention.kind} at {unit.place(mention.offset)} may also mean an overload")
            if ours == {True}:
                is_used |= mention.kind != "link" and not unit.file.code[: mention.offset].rstrip().endswith(
                    (b".", b":")
                )
                yield mention.offset
        if is_used:
            self._check_nothing_is_hidden(unit)


def _overrides(one: Declared, other: Declared) -> bool:
    """Whether either overrides the other, given that their classes are related."""
    mine, theirs = ([it.replace(b"...", b"[]") for it in method.parameters()] for method in (one, other))
    if one.owner == other.owner or len(mine) != len(theirs) or {b"private", b"static"} & one.modifiers():
        return False
    differing = [{a.rstrip(b"[]"), b.rstrip(b"[]")} for a, b in zip(mine, theirs, strict=True) if a != b]
    variables = one.owner.unit.type_variables | other.owner.unit.type_variables
    if not all(pair & variables for pair in differing):
        return False
    # `accept(Order)` overrides `accept(T)` only if T is Order, which `@Override` vouches for.
    is_sole = all(
        sum(it.takes(len(mine)) for it in m.owner.methods(m.owner.unit.text(m.node, "name"))) == 1
        for m in (one, other)
    )
    if differing and not (is_sole and b"@Override" in one.modifiers() | other.modifiers()):
        raise Refusal(f"the method at {one.place} may override it, or only overload it")
    return True
