"""Code that looks like a smell by its metrics and is none. Each function gives the reason, if any."""

import re

from jitreview.java.class_metrics import OBJECT_METHODS
from jitreview.java.declarations import form_of, modifiers
from jitreview.java.outline import STRING
from jitreview.smells.version import Version

_TEST_ANNOTATION = re.compile(rb"@(?:\w*Test|TestFactory|(?:Before|After)(?:Each|All|Class)|Benchmark)")
_ENTITY_ANNOTATIONS = {b"@Entity", b"@Embeddable", b"@MappedSuperclass", b"@Table", b"@Document"}
_CARRIER_NAME = re.compile(
    r"(?:D[Tt][Oo]|[VBPD]O|Pojo|Bean|Entity|Record|Row|Request|Response|Req|Resp|Reply|Result|Message|Event"
    r"|Command|Payload|Params|Parameters|Args|Options|Settings|Properties|Config|Configuration|Form"
    r"|Exception)\d*(?:\.|$)"
)
_CARRIER_PACKAGE = re.compile(r"/(?:dtos?|vo|pojos?|beans?|entity|entities|models?|domain|schema|config)/")
_TRANSLATOR_NAME = re.compile(
    r"(?:Mapper|Converter|Adapter|[sS]erializer|Visitor|Builder|Factory)\."
    r"|\.(?:to|from|map|convert|copy|visit)(?![a-z])"
)
_HARMLESS_ANNOTATIONS = {
    b"@Override",
    b"@Deprecated",
    b"@SuppressWarnings",
    b"@Nullable",
    b"@Nonnull",
    b"@NonNull",
}


def method_exemption(method: Version) -> str | None:
    if any(map(_TEST_ANNOTATION.fullmatch, modifiers(*method))):
        return "test"
    if method.member.name in OBJECT_METHODS:
        return "one line a field"
    if sum(it.kind == "lambda" and bool(it.name) for it in method.bodies.of(method.member).statements) > 1:
        return "the methods of an anonymous class"
    return "flat table" if _is_flat(method) else None


def _is_flat(method: Version) -> bool:
    """A list of entries, settings or cases: long, but read one line at a time."""
    metrics, statements = method.metrics, method.bodies.of(method.member).statements
    decisions = max(0, metrics["complexity"] - 1 - metrics["cases"])
    sums = sum(it.kind == "binary" and it.type != STRING for it in statements)
    assignments = sum(bool(it.target and it.target.kind == "local") for it in statements)
    logic = 2 * decisions + metrics["loops"] + sums + max(0, assignments - metrics["cases"])
    is_table_of_lambdas = metrics["lambdas"] >= max(8, metrics["complexity"], metrics["code_lines"] / 10)
    return is_table_of_lambdas or logic <= 1 + metrics["code_lines"] / 10


def envy_exemption(method: Version) -> str | None:
    if method.member.kind == "constructor" or b"@Override" in modifiers(*method):
        return "cannot be moved"
    if _TRANSLATOR_NAME.search(method.member.symbol):
        return "translates between classes"
    return method_exemption(method)


def _class_exemption(subject: Version) -> str | None:
    if form_of(subject.member) in ("record", "annotation"):
        return "record"
    if modifiers(*subject) & _ENTITY_ANNOTATIONS:
        return "entity"
    if (
        subject.member.name.endswith("Builder")
        and subject.metrics["complexity"] < 3 * subject.metrics["methods"]
    ):
        return "builder"
    return None


def god_class_exemption(subject: Version) -> str | None:
    metrics = subject.metrics
    # Constants, accessors, one-line delegates, or a mere home for nested classes.
    is_plain = (
        metrics["complexity"] - metrics["methods"] < 10
        and metrics["working_operations"] < 10 * metrics["methods"]
    )
    return _class_exemption(subject) or (
        "little logic" if is_plain or metrics["working_methods"] < 5 else None
    )


def data_class_exemption(subject: Version, path: str) -> str | None:
    (file, member), metrics = subject, subject.metrics
    if reason := _class_exemption(subject):
        return reason
    if 2 * metrics["working_methods"] > metrics["getters"] + metrics["setters"] + metrics["public_fields"]:
        return "has behaviour"
    if _CARRIER_NAME.search(member.symbol) or _CARRIER_PACKAGE.search("/" + path):
        return "named as a carrier of data"
    positions = file.words_in(member.span)
    annotations = {
        word for word in file.words.text[positions.start : positions.stop] if word.startswith(b"@")
    }
    return "bound by a framework" if annotations - _HARMLESS_ANNOTATIONS else None


def data_class_excuse(subject: Version) -> str | None:
    """Why a data class may well be meant. A scan still lists it; a review of a change lets it pass."""
    (file, member), metrics = subject, subject.metrics
    if form_of(member) != "class" or metrics["extends"] or metrics["implements"]:
        return "part of a hierarchy"
    if "." in member.symbol and b"public" not in modifiers(file, member):
        return "private to its outer class"
    return None if metrics["setters"] or metrics["public_fields"] else "immutable value"
