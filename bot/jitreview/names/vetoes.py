"""Why a name may be right although the body does not bear it out."""

import re
from itertools import islice

from jitreview.index.project import Project
from jitreview.java.declarations import modifiers
from jitreview.java.javadoc import first_sentence
from jitreview.names.claims import Claim
from jitreview.names.lexicon import is_among
from jitreview.names.spelling import parts_of

# Names that the platform prescribes, and that are often written without `@Override`.
_PRESCRIBED = frozenset(
    "accept apply call clone close compare compareTo equals finalize get hasNext hashCode "
    "iterator main next of readObject readResolve run test toString valueOf writeObject "
    "writeReplace".split()
)
_SAYS_NOTHING_OF_THE_NAME = re.compile(
    rb"@(?:SuppressWarnings|SafeVarargs|Nullable|No[nt][nN]ull|CheckForNull|CheckReturnValue|"
    rb"CanIgnoreReturnValue|VisibleForTesting|SneakyThrows|Transactional|Contract|Pure)"
)
_DOES_NOTHING = re.compile(rb"(?:return(?:null|true|false|this|-?\d+|\"[^\"]*\"|[A-Z_.\d]+);|throw[^;]*;)?")
_FLUENT = re.compile(rb"(?:[\w.]+=[^;]+;)+returnthis;")
MOST_NAMESAKES = 12


def framework_annotations(marks: set[bytes]) -> set[bytes]:
    """Injection, routing, mapping and test frameworks give names their meaning. `@Deprecated` froze one."""
    return {mark for mark in marks if mark.startswith(b"@") and not _SAYS_NOTHING_OF_THE_NAME.fullmatch(mark)}


def veto(claim: Claim) -> str | None:
    if claim.method.overrides or claim.name in _PRESCRIBED:
        return "prescribed by a supertype"
    if framework_annotations(modifiers(claim.method.file, claim.method.member)):
        return "bound to a framework"
    if not claim.parts or not claim.name.isascii() or claim.verb in ("on", "test", "visit", "handle"):
        return "named for its occasion"
    if _DOES_NOTHING.fullmatch(claim.body):
        return "a default for subclasses to replace"
    if _FLUENT.fullmatch(claim.body) and not claim.parameters:
        return "a fluent setter, named for its effect"
    return None


def is_explained_by_javadoc(claim: Claim) -> bool:
    """An author who wrote the name's words a second time meant them."""
    told = frozenset(parts_of(first_sentence(claim.method.file, claim.method.member)))
    return bool(claim.unfounded) and all(is_among(part, told) for part in claim.unfounded)


def is_habit(claim: Claim, path: str, project: Project) -> bool:
    """A supertype has the name, or other classes give it to much the same code."""
    method = claim.method
    above = {name.decode(errors="replace") for name in method.inherited}
    mine = {part for at in method.places("body") for part in parts_of(method.file.words.text[at])} - {
        "return",
        "this",
    }
    alike = 0
    for where, other in islice(project.named(claim.name), MOST_NAMESAKES):
        if other.kind == "method" and (where, other.symbol) != (path, method.member.symbol):
            if above.intersection(other.symbol.split(".")[-2:-1]):
                return True
            theirs = set(other.sub_tokens.split())
            alike += 2 * len(mine & theirs) > len(mine | theirs)
    return alike >= 2
