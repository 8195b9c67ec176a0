"""Keeps one repository's index up to date, whatever state its file is in."""

import math
import time
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice, takewhile
from typing import NamedTuple, TypeVar

from jitreview.changes.git import Repository
from jitreview.changes.listing import differences, java_files, present
from jitreview.index.facts import NO_FACTS, Facts, facts_of
from jitreview.index.location import index_file, make_room
from jitreview.index.store import Damaged, Listing, Store, Unavailable
from jitreview.java.file import JavaFile
from jitreview.progress import with_progress
from jitreview.triage import is_binary
from jitreview.workers import in_processes

Answer = TypeVar("Answer")
# The blob of each path, or None where a file is gone.
Entries = Mapping[str, str | None]

# Parsing a larger file would by itself use up a commit's patience.
LARGEST_FILE = 2**20
FILES_IN_A_TRANSACTION = 250
FILES_A_START = 200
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
        saved = self._listing
        listing, unsure, drift = self._listing_near(commit or self._repository.empty_tree, staged)
        files = _applied(listing.files, drift)
        unsure_entries = [(path, blob) for path, blob in (*drift.items(), *unsure.items()) if blob]
        lacking = self.lacking(blob for _, blob in unsure_entries)
        wanted = [entry for entry in unsure_entries if entry[1] in lacking]
        absent: set[str] = set()
        if wanted:
            wanted.sort(key=lambda entry: -_shared_folders(entry[0], near))
            self.add(self._read(list(dict.fromkeys(blob for _, blob in wanted)), deadline, absent))
            lacking = self.lacking(lacking)

        if not listing.is_indexed and lacking.isdisjoint(unsure.values()):
            listing = listing._replace(is_indexed=True)
        if listing is not saved:
            self._save(listing, files)
        missed = [blob for blob in files.values() if blob in lacking] if lacking else []
        late = sum(blob not in absent for blob in missed)
        return Snapshot(files, late, len(missed) - late)

    def _listing_near(self, commit: str, staged: bool) -> tuple[Listing, Entries, Entries]:
        """A listing, those of its files that may not be indexed, and how the wanted state differs from it."""
        repository, listing = self._repository, self._listing
        target = None if staged else commit
        if not listing or not (listing.commit == commit or present(repository, [listing.commit])):
            listing = Listing(commit, java_files(repository, commit))
        unsure: Entries = {} if listing.is_indexed else listing.files
        drift = {} if listing.commit == target else differences(repository, listing.commit, target)
        if listing.commit != commit and (len(drift) > MOST_DRIFT or not listing.is_indexed):
            moved = differences(repository, listing.commit, commit) if staged else drift
            files = _applied(listing.files, moved)
            listing, unsure = Listing(commit, files), moved if listing.is_indexed else files
            drift = differences(repository, commit, None) if staged else {}
        return listing, unsure, drift

    def _read(self, blobs: Sequence[str], deadline: float, absent: set[str]) -> Iterator[tuple[str, Facts]]:
        read = partial(_facts_of_blob, self._repository)
        if self._hurried:
            in_time = takewhile(lambda _: time.monotonic() <= deadline, self._present(blobs, absent))
            return filter(None, map(read, in_time))
        here = list(self._present(blobs, absent))
        return filter(None, with_progress(in_processes(read, here, FILES_A_START), len(here), "file"))

    def _present(self, blobs: Sequence[str], absent: set[str]) -> Iterator[str]:
        """Asks about a few at a time, since a commit has patience for only the first."""
        for start in range(0, len(blobs), FILES_IN_A_TRANSACTION):
            some = blobs[start : start + FILES_IN_A_TRANSACTION]
            absent.update(set(some) - present(self._repository, some, blobs=True))
            yield from (blob for blob in some if blob not in absent)

    def _save(self, listing: Listing, files: dict[str, str]) -> None:
        self._listing = listing
        # Pruning takes as long as the index is large, so a commit never does it.
        if not self._hurried and self.stores[-1].blob_count() > 2 * len(files) + MOST_STALE:
            self._write(lambda store: store.prune({*files.values(), *listing.files.values()}))
        self._write(lambda store: store.save(listing))


def _facts_of_blob(repository: Repository, blob: str) -> tuple[str, Facts] | None:
    """None if git did not answer, so that the blob is tried again another time."""
    source = b"" if (repository.size(blob) or 0) > LARGEST_FILE else repository.read(blob)
    if source is None:
        return None
    return blob, NO_FACTS if is_binary(source) else facts_of(JavaFile(source.removeprefix(BOM_UTF8)))


def _applied(files: dict[str, str], drift: Entries) -> dict[str, str]:
    files = dict(files)
    for path, blob in drift.items():
        if blob:
            files[path] = blob
        else:
            files.pop(path, None)
    return files


def _shared_folders(path: str, other: str) -> int:
    pairs = zip(path.split("/")[:-1], other.split("/"), strict=False)
    return next((depth for depth, (one, two) in enumerate(pairs) if one != two), path.count("/"))
