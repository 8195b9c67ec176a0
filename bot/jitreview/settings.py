"""The settings of `.jitreview.toml`. None is needed."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from jitreview.changes.git import Repository
from jitreview.errors import UsageError
from jitreview.results import Finding
from jitreview.rules import OFF_BY_DEFAULT, RANKING, RULES

SETTINGS_FILE = ".jitreview.toml"
LEARNED_FILE = ".jitreview/learned.npz"
# A link to a device could be read for ever.
_MOST_BYTES = 64 * 2**20
FAIL_LEVELS = ("never", "inline", "summary", "any")


class Settings(NamedTuple):
    exclude: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    disable: tuple[str, ...] = ()
    enable: tuple[str, ...] = ()
    fail_on: tuple[str, ...] = ()
    max_comments: int = 5
    show_lines: int = 3
    # The rest is not the file's to say: a repository must not choose what is downloaded.
    learned: bytes = b""
    deep: str = ""
    may_download: bool = False

    def runs(self, rule: str) -> bool:
        return rule not in self.disable and (rule not in OFF_BY_DEFAULT or rule in self.enable)

    def only(self, rules: Sequence[str]) -> "Settings":
        others = tuple(rule for rule in (RANKING, *RULES) if rule not in rules)
        return self._replace(disable=others, enable=tuple(rules))

    def fails_on(self, finding: Finding) -> bool:
        # A level includes the levels above it, so `summary` and `any` take every finding.
        return not {"any", "summary", finding.placement, finding.rule}.isdisjoint(self.fail_on)


_IN_FILE = Settings._fields[: Settings._fields.index("learned")]
_CHOICES = {"disable": (RANKING, *RULES), "enable": tuple(RULES), "fail_on": (*FAIL_LEVELS, *RULES)}


def matches(path: str, patterns: Iterable[str]) -> bool:
    """Whether a pattern names the file or a folder above it. One without a slash matches at any depth."""
    for pattern in patterns:
        pattern = pattern.removesuffix("/").removeprefix("./")
        anchor = "/" if "/" in pattern else "*/"
        whole = anchor + pattern.removeprefix("/")
        # `**/` may also stand for no folder at all.
        for form in {whole, whole.replace("/**/", "/"), whole.replace("/**/", "/", 1)}:
            if fnmatchcase(f"/{path}/", form + "/*"):
                return True
    return False


def choose(label: str, names: Iterable[str], key: str) -> tuple[str, ...]:
    """`names`, if all are among the choices for the setting `key`."""
    names = tuple(names)
    for name in names:
        if name not in _CHOICES.get(key, names):
            raise UsageError(f"{label}: unknown name '{name}'; choose from {', '.join(_CHOICES[key])}")
    return names


def parse_settings(content: bytes, source: str = SETTINGS_FILE) -> Settings:
    import tomllib

    try:
        table = tomllib.loads(content.decode("utf-8-sig", errors="replace"))
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{source}: {error}") from error
    settings = Settings()
    for name, value in table.items():
        key, label = name.replace("-", "_"), f"{source}: {name}"
        if key not in _IN_FILE:
            known = ", ".join(field.replace("_", "-") for field in _IN_FILE)
            raise UsageError(f"{source}: unknown setting '{name}'; choose from {known}")
        settings = settings._replace(**{key: _checked(label, key, value)})  # type: ignore[arg-type]
    return settings


def _checked(label: str, key: str, value: object) -> object:
    if isinstance(Settings._field_defaults[key], int):
        if type(value) is not int or value < 0:
            raise UsageError(f"{label} must be a whole number, 0 or more")
        return value
    names = [value] if isinstance(value, str) else value
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise UsageError(f"{label} must be a string or a list of strings")
    return choose(label, names, key)


def load_settings(repository: Repository) -> Settings:
    content = _read(repository, SETTINGS_FILE)
    return (parse_settings(content) if content else Settings())._replace(
        learned=_read(repository, LEARNED_FILE)
    )


def _read(repository: Repository, path: str) -> bytes:
    """From the work tree or, in a clone with no checkout, from HEAD."""
    top = repository.work_tree
    if top and (top / path).exists():
        try:
            with (top / path).open("rb") as file:
                return file.read(_MOST_BYTES)
        except OSError as error:
            raise UsageError(f"{path}: {error.strerror}") from error
    committed = repository.read(f"HEAD:{path}")
    return committed if committed and not (top and repository.git_path("index").exists()) else b""
