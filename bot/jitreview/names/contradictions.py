"""The ways in which a body can contradict a name, each with a sentence that a reader can check."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from jitreview.names.claims import Claim
from jitreview.names.contexts import Method
from jitreview.names.lexicon import (
    ANTONYMS,
    GIVING,
    INVERTING,
    POINTS_OF_VIEW,
    QUESTIONS,
    is_meant_among,
    is_telling,
)
from jitreview.names.spelling import RESERVED, Parts, parts_of, spell
from jitreview.wording import quote

LEAST_COPY_LIKENESS = 0.6
SMALLEST_COPY_WORDS = 8
LARGEST_PLAIN_BODY_WORDS = 12
_NAME = rb"[\w$\x80-\xff]+"
# `ensureOpen` throws if it is closed.
_TURNS_THE_SENSE = re.compile(rb"!|false|throw")
_ONE_CALL_OR_NAME = re.compile(rb"(?:\w+\.)*(\w+)(?:\([\w.,]*\))?;")
_SIZE = rb"(?:[\w.]+\.)?(?:size|length|count)(?:\(\))?"


class Contradiction(NamedTuple):
    # Goes on from the method's name.
    sentence: str
    # Where the contradiction itself shows the right name.
    better: Parts = ()
    # Whether it leaves no other reading. Only then is it worth a comment.
    is_stark: bool = False


def getter_only_writes(claim: Claim) -> Contradiction | None:
    """`void getSize(int size) { this.size = size; }`"""
    written = re.fullmatch(rb"(%b)=%b;" % (_NAME, _NAME), claim.body)
    if claim.verb in ("get", "is") and claim.subject and claim.is_void and written:
        return Contradiction(
            f"returns nothing and only writes {quote(written[1])}", ("set", *claim.subject), True
        )
    return None


def setter_only_reads(claim: Claim) -> Contradiction | None:
    """`int setSize() { return size; }`"""
    read = re.fullmatch(rb"return(%b);" % _NAME, claim.body)
    if claim.verb == "set" and read and not claim.parameters and parts_of(read[1]) == claim.subject:
        verb = "is" if claim.result == b"boolean" else "get"
        return Contradiction(f"sets nothing and only returns {quote(read[1])}", (verb, *claim.subject), True)
    return None


def tests_the_opposite(claim: Claim) -> Contradiction | None:
    """`boolean isEmpty() { return size > 0; }`"""
    if claim.verb not in QUESTIONS or not claim.is_boolean:
        return None
    asked = tuple(part for part in claim.subject if part not in ("not", "no", "non"))
    answer = _answer(claim, asked)
    if not asked or answer is None or answer == (asked == claim.subject):
        return None
    better = asked if answer else ("no" if claim.verb == "has" else "not", *asked)
    code = claim.body.removeprefix(b"return").removesuffix(b";")
    return Contradiction(f"tests for the opposite, {quote(code)}", (claim.verb, *better), True)


def _answer(claim: Claim, asked: Parts) -> bool | None:
    """True if the body plainly returns whether `asked` holds, False if whether it does not."""
    if found := re.fullmatch(rb"return(!?)(?:[\w.]+\.)?(%b)(?:\(\))?;" % _NAME, claim.body):
        read = tuple(part for part in parts_of(found[2]) if part not in QUESTIONS)
        if read == asked:
            return not found[1]
        if (
            len(read) == len(asked) == 1
            and read[0] in ANTONYMS.get(asked[0], ())
            and asked[0].endswith(("abled", "valid", "active"))
        ):
            return bool(found[1])
    if asked == ("empty",) and (found := re.fullmatch(rb"return%b(==|!=|>)0;" % _SIZE, claim.body)):
        return found[1] == b"=="
    found = re.fullmatch(rb"return(%b)(==|!=)null;" % _NAME, claim.body)
    return found[2] == b"!=" if found and claim.verb == "has" and parts_of(found[1]) == asked else None


def does_the_opposite(claim: Claim, better: Parts) -> Contradiction | None:
    """`void addListener(Listener it) { listeners.remove(it); }`"""
    if len(claim.method.places("body")) > LARGEST_PLAIN_BODY_WORDS or _TURNS_THE_SENSE.search(claim.body):
        return None
    for part in (part for part in claim.parts if part not in claim.shown):
        for other in sorted(ANTONYMS.get(part, set()) & claim.shown & {*better} - {*claim.parts}):
            turned = tuple(other if it == part else it for it in claim.parts)
            # `unRegister` is one word, however it is written.
            if other in "".join(claim.parts) or other in POINTS_OF_VIEW:
                continue
            if not _acts_on(claim, other) or _is_crossed_on_purpose(claim, part, turned):
                continue
            sentence = f"says `{part}`, but its code has only `{other}`"
            return Contradiction(sentence, turned, _is_all_it_does(claim, part, turned))
    return None


def _is_all_it_does(claim: Claim, part: str, turned: Parts) -> bool:
    """It has one call with the opposite verb, or gives just the opposite thing.

    An end may be worked out from a start, and an entry removed before it is added again.
    """
    found = _ONE_CALL_OR_NAME.fullmatch(claim.body.removeprefix(b"return"))
    return found is not None and (part == claim.verb or parts_of(found[1]) in (turned, turned[1:]))


def _acts_on(claim: Claim, part: str) -> bool:
    """It calls something so named, or returns it. `unlock` may well write a `lockState`."""
    names = re.findall(rb"(%b)\(" % _NAME, claim.body) or re.findall(rb"^return(%b);$" % _NAME, claim.body)
    return any(part in parts_of(name) for name in names if not name.startswith((b"new", b"returnnew")))


def _is_crossed_on_purpose(claim: Claim, part: str, turned: Parts) -> bool:
    """`removeByLeft` names its cause, not its object; and a pair in which both are crossed is a scheme."""
    around, place = claim.method.around, claim.parts.index(part)
    mirror = around.by_name.get(spell(turned, [claim.method.name]).encode())
    follows_preposition = place > 0 and claim.parts[place - 1] in ("by", "from", "on", "for")
    if INVERTING.search(" ".join(parts_of(claim.method.owner.encode()))):
        return True
    return follows_preposition or bool(mirror and part in Claim(Method(around, mirror)).shown)


def left_over_from_copy(claim: Claim, better: Parts) -> Contradiction | None:
    """`countOpenOrders` copied from `listOpenOrders`, with `open` turned into `closed` in the body alone."""
    # A conversion is named for its result, and its body speaks of what it is given.
    if len(claim.method.places("body")) < SMALLEST_COPY_WORDS or claim.verb in ("to", "from", "as"):
        return None
    method = claim.method
    for likeness, _, sibling in method.siblings()[:1]:
        source = Method(method.around, sibling)
        # `getFieldGetter` beside `getField` adds a word, and with it another meaning.
        if claim.name.startswith(sibling.name) and claim.name != sibling.name:
            return None
        stale = {*claim.unfounded} & {*claim.subject} & {*parts_of(source.name)}
        for was, now in _replaced_parts(source, method) if stale and likeness >= LEAST_COPY_LIKENESS else ():
            if was in stale and was not in now and now not in "".join(claim.parts):
                sentence = f"is like `{sibling.name}` with `{now}` in place of `{was}`, except in its name"
                return Contradiction(sentence, tuple(now if it == was else it for it in claim.parts))
    return None


def _replaced_parts(source: Method, copy: Method) -> Iterator[tuple[str, str]]:
    """Where a word of one body became another that differs from it in one part."""
    from difflib import SequenceMatcher

    old, new = ([it.file.words.text[at] for at in it.places("body")[:200]] for it in (source, copy))
    for tag, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        for before, after in (
            zip(old[a:b], new[c:d], strict=True) if tag == "replace" and b - a == d - c else ()
        ):
            was, now = parts_of(before), parts_of(after)
            differing = [pair for pair in zip(was, now, strict=False) if pair[0] != pair[1]]
            if len(was) == len(now) > 1 and len(differing) == 1:
                yield differing[0]


def wrong_kind_of_result(claim: Claim, better: Parts) -> Contradiction | None:
    if better[0] == claim.verb or not claim.subject:
        return None
    if claim.verb in QUESTIONS and not claim.is_boolean:
        return Contradiction(
            f"asks a question, but returns {'nothing' if claim.is_void else quote(claim.result)}"
        )
    if claim.verb in GIVING and claim.is_void:
        return Contradiction("promises a result, but returns nothing")
    if claim.verb == "set" and not claim.is_void and not claim.parameters:
        return Contradiction(f"takes nothing to set, and returns {quote(claim.result)}")
    return None


def about_something_else(claim: Claim, better: Parts) -> Contradiction | None:
    """A word that the class has no use for is only the author's choice. One that it has is a promise."""
    promised = [
        part for part in claim.unfounded if part in claim.method.around.things and part not in RESERVED
    ]
    instead = [it for it in better if it in claim.shown and is_telling(it) and it not in GIVING]
    instead = [it for it in instead if not is_meant_among(it, frozenset(claim.parts)) and it not in RESERVED]
    if promised and instead:
        return Contradiction(f"works with `{spell(instead)}`, and never with the class's `{spell(promised)}`")
    return None


# These hold whatever the model thinks.
CERTAIN: tuple[Callable[[Claim], Contradiction | None], ...] = (
    getter_only_writes,
    setter_only_reads,
    tests_the_opposite,
)
# These need the model to doubt the name, the plain ones less than the weak. Strongest first.
PLAIN = (does_the_opposite, left_over_from_copy)
WEAK = (wrong_kind_of_result, about_something_else)
