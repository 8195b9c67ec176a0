"""The project as it stands after a change. This is all that a check sees of the index."""

import math
import time
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from posixpath import dirname
from threading import RLock
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from jitreview.changed_file import ChangedFile
from jitreview.changes.attributes import read_marks
from jitreview.changes.change import Change, FileChange
from jitreview.changes.git import Repository
from jitreview.java.file import JavaFile
from jitreview.results import Skipped
from jitreview.settings import Settings
from jitreview.triage import triage
from jitreview.wording import count

if TYPE_CHECKING:
    from jitreview.clones.sketch import Sketch
    from jitreview.index.cache import Cache, Snapshot
    from jitreview.index.facts import Declaration

Answer = TypeVar("Answer")

# Leaves room within 2 s for the last file, the write, and the rest of the review.
PATIENCE_SECONDS = 1.0
PARSED_FILES_KEPT = 48
# These bound a search, however large the project is and however many copies it has.
MOST_SKETCHES_OF_A_KEY = 48
MOST_SKETCHES_TRIED = 40
MOST_CANDIDATES = 8
MOST_HOLDERS = 6
MOST_NEIGHBOURS = 200


class Candidate(NamedTuple):
    path: str
    # Its number among the file's members.
    member: int
    sketch: "Sketch"


@lru_cache(maxsize=1)
def _cache_of(repository: Repository, hurried: bool) -> "Cache":
    """The reviews of a `log` share one."""
    from jitreview.index.cache import Cache

    return Cache(repository, hurried=hurried)


class Project:
    """Opens the index at the first question that needs it. Any thread may ask."""

    def __init__(
        self,
        repository: Repository,
        change: Change,
        reviewed: Sequence[FileChange],
        settings: Settings,
        *,
        hurried: bool = False,
    ) -> None:
        self._repository, self._change, self._settings, self._hurried = repository, change, settings, hurried
        self.changes = {file.path: file for file in reviewed}
        self._lock, self._parsing = RLock(), RLock()
        self._snapshot: Snapshot | None = None
        self._last_paths: dict[str, str] = {}
        self._other_paths: dict[str, list[str]] = {}
        self._facts: dict[Callable[[Project], object], object] = {}
        self._changed = lru_cache(PARSED_FILES_KEPT)(lambda path: ChangedFile(self.changes[path], change))
        self._unchanged = lru_cache(PARSED_FILES_KEPT)(self._parse_unchanged)

    def changed(self, path: str) -> ChangedFile:
        with self._parsing:
            return self._changed(path)

    def parsed(self, path: str) -> JavaFile | None:
        """None for a file that a review would skip, such as a generated one."""
        if path in self.changes:
            return self.changed(path).new
        return self._ask(lambda _, snapshot: self._unchanged(path, snapshot.files.get(path)))

    def once(self, work: Callable[["Project"], Answer]) -> Answer:
        """For what a check needs to know of the whole change, whichever file it is looking at."""
        with self._lock:
            if work not in self._facts:
                self._facts[work] = work(self)
            return self._facts[work]  # type: ignore[return-value]

    def similar(self, sketch: "Sketch", is_wanted: Callable[[str], bool]) -> list[Candidate]:
        """The methods, at the wanted paths, that share the most and the rarest keys with a sketch."""

        def paths_of(blob: str) -> list[str]:
            return [path for path in self._paths_of(blob, MOST_HOLDERS) if is_wanted(path)]

        def search(cache: "Cache", _: "Snapshot") -> Iterator[Candidate]:
            # Its own sketch comes first: the lists of its keys may all be cut short.
            votes, keys = Counter({sketch.id: 2**60}), sketch.keys()
            for store in cache.stores:
                for sketches in store.sketches_with(keys, MOST_SKETCHES_OF_A_KEY):
                    votes.update(dict.fromkeys(sketches, round(1000 / math.sqrt(len(sketches) + 1))))
            live = 0
            for found, _votes in votes.most_common(MOST_SKETCHES_TRIED):
                for store in cache.stores:
                    holders = store.holders(found, paths_of, MOST_HOLDERS)
                    if holders and (theirs := store.sketch(found)):
                        live += 1
                        yield from (Candidate(path, member, theirs) for path, member in holders)
                if live >= MOST_CANDIDATES:
                    return

        return self._ask(lambda *state: list(dict.fromkeys(search(*state))))

    def declarations(self, path: str) -> list["Declaration"]:
        def read(cache: "Cache", snapshot: "Snapshot") -> list["Declaration"]:
            found = (store.declarations(snapshot.files.get(path, "")) for store in cache.stores)
            return next(filter(None, found), [])

        return self._ask(read)

    def beside(self, path: str) -> Iterator[tuple[str, "Declaration"]]:
        """What the files in the same folder declare; of a large folder, only the first few."""
        folder = dirname(path)
        paths = self._ask(lambda _, snapshot: [it for it in snapshot.files if it.startswith(folder)])
        for other in sorted(it for it in paths if dirname(it) == folder)[:MOST_NEIGHBOURS]:
            yield from ((other, found) for found in self.declarations(other))

    def named(self, name: str) -> Iterator[tuple[str, "Declaration"]]:
        """The types and members with this simple name, each with its path."""
        for path in self._paths_naming(name, called=False):
            yield from ((path, found) for found in self.declarations(path) if found.name == name)

    def callers(self, name: str) -> Iterator[tuple[str, "Declaration"]]:
        """The methods that call anything with this simple name, each with its path."""
        for path in self._paths_naming(name, called=True):
            yield from ((path, found) for found in self.declarations(path) if name in found.calls)

    def gaps(self) -> list[Skipped]:
        """What the answers so far could not take into account."""
        if not self._snapshot:
            return []
        files, late, absent = self._snapshot
        trouble = _cache_of(self._repository, self._hurried).trouble
        advice = f"it cannot be written: {trouble}" if trouble else "`jitreview index` completes it"
        causes = {f"are not in the index yet; {advice}": late, "are not in this partial clone": absent}
        return [
            Skipped(".", f"not searched for copies: {number:,} of {count(len(files), 'file')} {cause}")
            for cause, number in causes.items()
            if number
        ]

    def _paths_naming(self, name: str, *, called: bool) -> list[str]:
        def search(cache: "Cache", _: "Snapshot") -> list[str]:
            blobs = {blob for store in cache.stores for blob in store.blobs_naming(name, called=called)}
            return sorted(path for blob in blobs for path in self._paths_of(blob))

        return self._ask(search)

    def _ask(self, question: Callable[["Cache", "Snapshot"], Answer]) -> Answer:
        def forget() -> None:
            self._snapshot = None

        def answer() -> Answer:
            self._snapshot = self._snapshot or self._catch_up(cache, deadline)
            return question(cache, self._snapshot)

        with self._lock:
            deadline = time.monotonic() + PATIENCE_SECONDS if self._hurried else math.inf
            cache = _cache_of(self._repository, self._hurried)
            return cache.mending(answer, forget)

    def _catch_up(self, cache: "Cache", deadline: float) -> "Snapshot":
        from jitreview.changes.listing import blob_id
        from jitreview.index.facts import facts_of

        change, repository = self._change, self._repository
        commit = change.head or change.base or repository.find("HEAD")
        like = commit or repository.empty_tree
        # The change's own files are parsed already, and in the work tree they may have no blob yet.
        own = {path: blob_id(file.new, like) for path, file in self.changes.items() if file.new}
        lacking = cache.lacking(own.values())
        cache.add((blob, facts_of(self.changed(path).new)) for path, blob in own.items() if blob in lacking)
        snapshot = cache.snapshot(
            commit, staged=not change.head, deadline=deadline, near=min(own, default="")
        )
        for file in change.files:
            snapshot.files.pop(file.old_path or file.path, None)
        snapshot.files.update(own)
        # A list for every blob would take several times as long, and few blobs have a second path.
        self._last_paths = dict(zip(snapshot.files.values(), snapshot.files, strict=True))
        self._other_paths = {}
        for path in sorted(snapshot.files.keys() - self._last_paths.values()):
            self._other_paths.setdefault(snapshot.files[path], []).append(path)
        return snapshot

    def _paths_of(self, blob: str, most: int | None = None) -> list[str]:
        last = self._last_paths.get(blob)
        return [*self._other_paths.get(blob, [])[:most], last] if last else []

    def _parse_unchanged(self, path: str, blob: str | None) -> JavaFile | None:
        source = ((blob and self._repository.read(blob)) or b"").removeprefix(BOM_UTF8)
        marks = read_marks(self._repository, [path], self._change.head)
        alone = Change(None, None, [FileChange(path, None, b"", source, [])], [], marks)
        return JavaFile(source) if source and triage(alone, self._settings)[0] else None
