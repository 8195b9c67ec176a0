"""What a file's path says about it."""

import re

# Only the part above the source root counts: `com/shop/vendor/` is a package of the project's own.
_PACKAGE_FOLDERS = re.compile(r"(?:^|(?<=/))(?:src/[^/]+/java|com|org|net|io)/.*", re.DOTALL)
_VENDORED = re.compile(r"(?:^|/)(?:vendor|vendored|third[-_]?party|3rd[-_]?party|node_modules)/")
_GENERATED = re.compile(r"(?:^|/)(?:generated(?:[-_](?:test[-_])?(?:sources?|src))?|src-gen|gen-java)/")
_TEST = re.compile(
    r"(?:^|/)(?:tests?|src/(?:\w*Test\w*|test\w+|it|jmh|[\w-]+-tests?))/|(?:Tests?|TestCase|[a-z]IT)\.java$"
    # Eclipse's test plug-ins, and Java that is kept as input for a tool.
    r"|\.tests(?:\.[\w.]+)?/|(?:^|/)src/[\w-]+/resources[\w-]*/"
)
_SHOWPIECE = re.compile(r"(?:^|[/-])(?:examples?|samples?|demos?|benchmarks?|jcstress)[/-]")
# `com.example` is anyone's package, so below the source root only the plurals count.
_SHOWPIECE_PACKAGE = re.compile(r"/(?:samples|examples|demos)/")


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def is_showpiece(path: str) -> bool:
    """Examples and benchmarks, each of which is meant to stand alone."""
    return bool(_SHOWPIECE.search(_PACKAGE_FOLDERS.sub("", path)) or _SHOWPIECE_PACKAGE.search(path))


def module_of(path: str) -> str:
    """The folder that holds `src`, by the convention of Maven and Gradle."""
    return f"/{path}".rpartition("/src/")[0]


def origin(path: str) -> str | None:
    """`vendored` or `generated` if the file lies in a folder that by convention holds such code."""
    above_source_root = _PACKAGE_FOLDERS.sub("", path)
    if _VENDORED.search(above_source_root):
        return "vendored"
    return "generated" if _GENERATED.search(above_source_root) else None
