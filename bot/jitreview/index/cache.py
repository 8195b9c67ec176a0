"""Keeps one repository's index up to date, whatever state its file is in."""

import math
import time
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple, TypeVar

from jitreview.changes.git import Repository
from jitreview.changes.listing import differences, java_files, present
from jitreview.index.facts import NO_FACTS, Facts, facts_of
from jitreview.index.location import index_file, make_room
from jitreview.index.store import Damaged, Listing, Store, Unavailable
from jitreview.java.file import JavaFile
from jitreview.progress import with_progress

Answer = TypeVar("Answer")

# Parsing a larger file would by itself use up a commit's patience.
LARGEST_FILE = 2**19
FILES_IN_A_TRANSACTION = 250
# The saved listing is replaced once this many files differ from it.
MOST_DRIFT = 100
# Old versions of files are dropped once they outnumber the project's files by this many.
MOST_STALE = 5000
# How long to wait for another run's transaction.
HURRIED_WAIT_SECONDS = 0.2
PATIENT_WAIT_SECONDS = 30.0


class Snapshot(NamedTuple):
    """One state of the project."""

    # The blob of each path.
    files: dict[str, str]
    # How many files are not indexed: for lack of time, and because this partial clone lacks them.
    late: int = 0
    absent: int = 0


class Cache:
    """What cannot be written to the file is kept in memory, for as long as the process lives."""

    def __init__(self, repository: Repository, *, hurried: bool) -> None:
        self._repository, self._hurried = repository, hurried
        self.file = index_file(repository)
        # Why the file cannot be written, if it cannot.
        self.trouble: str | None = None
        # Only the last is written to.
        self.stores: list[Store] = []
        self._listing: Listing | None = None
        self._times_discarded = 0

    def close(self) -> None:
        while self.stores:
            self.stores.pop().close()
        self._listing = None

    def _open(self) -> None:
        try:
            if not self.file:
                raise Unavailable("there is no cache folder")
            if self._times_discarded > 1:
                raise Unavailable("it is damaged, and cannot be replaced")
            if not self.file.exists():
                make_room(self.file)
            self.stores.append(
                Store(self.file, HURRIED_WAIT_SECONDS if self._hurried else PATIENT_WAIT_SECONDS)
            )
            self._listing = self.stores[0].listing()
        except (OSError, Unavailable) as error:
            self._use_memory(error)

    def _use_memory(self, cause: Exception) -> None:
        self.trouble = (isinstance(cause, OSError) and cause.strerror) or str(cause)
        self.stores.append(Store(None))

    def mending(self, work: Callable[[], Answer], afresh: Callable[[], None] = lambda: None) -> Answer:
        """Does `work`. If the file fails under it, calls `afresh` and does it again on an empty index."""
        while True:
            try:
                if not self.stores:
                    self._open()
                return work()
            except (Damaged, Unavailable) as error:
                if self.trouble and len(self.stores) == 1:
                    raise
                self.close()
                self.trouble = None
                if isinstance(error, Unavailable):
                    self._use_memory(error)
                elif self.file:
                    self._times_discarded += 1
                    with suppress(OSError):
                        self.file.unlink()
                afresh()

    def _write(self, write: Callable[[Store], None]) -> None:
        try:
            write(self.stores[-1])
        except Unavailable as error:
            self._use_memory(error)
            write(self.stores[-1])

    def lacking(self, blobs: Iterable[str]) -> set[str]:
        lacking = set(blobs)
        for store in self.stores:
            lacking = store.lacking(lacking)
        return lacking

    def add(self, facts: Iterable[tuple[str, Facts]]) -> None:
        rest = iter(facts)
        while batch := dict(islice(rest, FILES_IN_A_TRANSACTION)):
            self._write(lambda store: store.add(batch))

    def snapshot(
        self, commit: str | None, *, staged: bool, deadline: float = math.inf, near: str = ""
    ) -> Snapshot:
        """Indexes a commit, or what is staged on it, until the deadline; first the files around `near`."""
        target, saved = None if staged else commit, self._listing
        listing, drift = self._listing_near(commit, target)
        files = dict(listing.files)
        for path, blob in drift.items():
            if blob:
                files[path] = blob
            else:
                files.pop(path, None)

        unsure = [(path, blob) for path, blob in drift.items() if blob]
        unsure += [] if listing.is_indexed else listing.files.items()
        lacking = self.lacking(blob for _, blob in unsure)
        wanted = sorted((e for e in unsure if e[1] in lacking), key=lambda e: -_shared_folders(e[0], near))
        absent: set[str] = set()
        if wanted:
            self.add(self._read(list(dict.fromkeys(blob for _, blob in wanted)), deadline, absent))
            lacking = self.lacking(lacking)

        if not listing.is_indexed and lacking.isdisjoint(listing.files.values()):
            listing = listing._replace(is_indexed=True)
        if listing is not saved:
            self._save(listing, files)
        missed = [blob for blob in files.values() if blob in lacking] if lacking else []
        late = sum(blob not in absent for blob in missed)
        return Snapshot(files, late, len(missed) - late)

    def _listing_near(self, commit: str | None, target: str | None) -> tuple[Listing, dict[str, str | None]]:
        """A listing, and how the target differs from it."""
        repository, listing = self._repository, self._listing
        commit = commit or repository.empty_tree

        def drift_from(listing: Listing) -> dict[str, str | None]:
            return {} if listing.commit == target else differences(repository, listing.commit, target)

        if listing and listing.commit == commit:
            return listing, drift_from(listing)
        if listing and present(repository, [listing.commit]):
            drift = drift_from(listing)
            if listing.is_indexed and len(drift) <= MOST_DRIFT:
                return listing, drift
        listing = Listing(commit, java_files(repository, commit))
        return listing, drift_from(listing)

    def _read(self, blobs: Sequence[str], deadline: float, absent: set[str]) -> Iterator[tuple[str, Facts]]:
        here: set[str] = set()
        for done, blob in enumerate(blobs if self._hurried else with_progress(blobs, len(blobs), "file")):
            if time.monotonic() > deadline:
                return
            if done % FILES_IN_A_TRANSACTION == 0:
                here = present(self._repository, blobs[done : done + FILES_IN_A_TRANSACTION], blobs=True)
            size = self._repository.size(blob) if blob in here else None
            if size is None:
                absent.add(blob)
            elif size > LARGEST_FILE:
                yield blob, NO_FACTS
            else:
                yield blob, facts_within_reason(self._repository.read(blob) or b"")

    def _save(self, listing: Listing, files: dict[str, str]) -> None:
        self._listing = listing
        # Pruning takes as long as the index is large, so a commit never does it.
        if not self._hurried and self.stores[-1].blob_count() > 2 * len(files) + MOST_STALE:
            self._write(lambda store: store.prune({*files.values(), *listing.files.values()}))
        self._write(lambda store: store.save(listing))


def facts_within_reason(source: bytes, parsed: Callable[[], JavaFile] | None = None) -> Facts:
    """A file that is huge or binary counts as empty."""
    if len(source) > LARGEST_FILE or b"\0" in source[:1000]:
        return NO_FACTS
    return facts_of(parsed() if parsed else JavaFile(source.removeprefix(BOM_UTF8)))


def _shared_folders(path: str, other: str) -> int:
    pairs = zip(path.split("/")[:-1], other.split("/"), strict=False)
    return next((depth for depth, (one, two) in enumerate(pairs) if one != two), path.count("/"))
