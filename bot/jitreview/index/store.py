"""The index's tables. A blob's facts are written in one transaction and never change."""

import json
import os
import sqlite3
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from jitreview.clones.sketch import Sketch
from jitreview.index.facts import Declaration, Facts

# Methods that differ only in variables and literals share a sketch, so a method that survives many versions
# of its file, or has thousands of copies, has its keys once.
_TABLES = {
    "blobs": "(number INTEGER PRIMARY KEY, id TEXT UNIQUE, declarations BLOB)",
    "names": "(name INTEGER, blob INTEGER, PRIMARY KEY (name, blob)) WITHOUT ROWID",
    "sketches": "(id INTEGER PRIMARY KEY, steps BLOB)",
    "keys": "(key INTEGER, sketch INTEGER, PRIMARY KEY (key, sketch)) WITHOUT ROWID",
    "holders": "(sketch INT, blob INT, member INT, PRIMARY KEY (sketch, blob, member)) WITHOUT ROWID",
    "listing": "(commit_id TEXT, is_indexed INTEGER, files BLOB, checksum INTEGER)",
}
_MOST_PARAMETERS = 900


class Damaged(Exception):
    """The file is not what was written to it."""


class Unavailable(Exception):
    """The file is locked, read-only, or on a full disk."""


class Listing(NamedTuple):
    """The Java files of one commit. Any other state of the project is known by how it differs from this."""

    commit: str
    files: dict[str, str]
    # Whether all of these blobs are in the index.
    is_indexed: bool = False


def name_key(name: str, *, called: bool) -> int:
    return zlib.crc32(name.encode(), called)


class Store:
    def __init__(self, file: Path | None, wait_seconds: float = 0) -> None:
        """In memory if there is no file."""
        with self._translated():
            self._database = sqlite3.connect(
                file or ":memory:", wait_seconds, isolation_level=None, check_same_thread=False
            )
        try:
            self._set_up()
        except BaseException:
            self.close()
            raise

    def _set_up(self) -> None:
        # The journal alone survives a kill. What a power cut breaks is built again.
        self._rows("PRAGMA synchronous = OFF")
        self._rows("PRAGMA cache_size = -65536")
        if not self._rows("SELECT 1 FROM sqlite_master LIMIT 1"):
            with self._writing() as database:
                for name, columns in _TABLES.items():
                    database.execute(f"CREATE TABLE IF NOT EXISTS {name} {columns}")

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            # The plain error is that of a table or a column that is not there.
            is_damage = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) == sqlite3.SQLITE_ERROR
            raise (Damaged if is_damage else Unavailable)(str(error)) from error
        except (sqlite3.DatabaseError, zlib.error, TypeError, ValueError) as error:
            raise Damaged(str(error)) from error

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._translated(), self._database:
            self._database.execute("BEGIN IMMEDIATE")
            yield self._database

    def _rows(self, query: str, *parameters: object) -> list[Any]:
        with self._translated():
            return self._database.execute(query, parameters).fetchall()

    def verify(self) -> None:
        if self._rows("PRAGMA quick_check(1)") != [("ok",)]:
            raise Damaged("it fails SQLite's check")

    def lacking(self, blobs: Iterable[str]) -> set[str]:
        asked = list(blobs)
        lacking = set(asked)
        for start in range(0, len(asked), _MOST_PARAMETERS):
            some = asked[start : start + _MOST_PARAMETERS]
            marks = ",".join("?" * len(some))
            lacking -= {row[0] for row in self._rows(f"SELECT id FROM blobs WHERE id IN ({marks})", *some)}
        return lacking

    def add(self, blobs: dict[str, Facts]) -> None:
        names: list[tuple[int, int | None]] = []
        keys: list[tuple[int, int]] = []
        with self._writing() as database:
            for blob, (declarations, sketches) in blobs.items():
                packed = zlib.compress(json.dumps(declarations).encode(), 1)
                added = database.execute("INSERT OR IGNORE INTO blobs VALUES (NULL, ?, ?)", (blob, packed))
                if not added.rowcount:
                    continue
                names += [(key, added.lastrowid) for key in _name_keys(declarations)]
                for member, sketch in sketches.items():
                    row = sketch.id, sketch.to_bytes()
                    if database.execute("INSERT OR IGNORE INTO sketches VALUES (?, ?)", row).rowcount:
                        keys += [(key, row[0]) for key in sketch.keys()]  # noqa: SIM118
                    database.execute(
                        "INSERT INTO holders VALUES (?, ?, ?)", (row[0], added.lastrowid, member)
                    )
            database.executemany("INSERT INTO names VALUES (?, ?)", sorted(names))
            database.executemany("INSERT INTO keys VALUES (?, ?)", sorted(keys))

    def listing(self) -> Listing | None:
        for commit, is_indexed, packed, checksum in self._rows("SELECT * FROM listing"):
            with self._translated():
                if zlib.crc32(packed, zlib.crc32(str(commit).encode())) != checksum:
                    raise Damaged("its list of files has changed")
            parts = os.fsdecode(packed).split("\0")
            return Listing(commit, dict(zip(parts[::2], parts[1::2], strict=False)), bool(is_indexed))
        return None

    def save(self, listing: Listing) -> None:
        packed = os.fsencode("\0".join(part for entry in listing.files.items() for part in entry))
        checksum = zlib.crc32(packed, zlib.crc32(listing.commit.encode()))
        with self._writing() as database:
            # Another run may have pruned, or this one may have had to keep blobs in memory.
            is_indexed = listing.is_indexed and not self.lacking(listing.files.values())
            database.execute("DELETE FROM listing")
            row = listing.commit, is_indexed, packed, checksum
            database.execute("INSERT INTO listing VALUES (?, ?, ?, ?)", row)

    def blob_count(self) -> int:
        return int(self._rows("SELECT count(*) FROM blobs")[0][0])

    def prune(self, kept: Collection[str]) -> None:
        with self._writing() as database:
            stale = [(number,) for number, id in self._rows("SELECT number, id FROM blobs") if id not in kept]
            database.executemany("DELETE FROM blobs WHERE number = ?", stale)
            for table in ("names", "holders"):
                database.execute(f"DELETE FROM {table} WHERE blob NOT IN (SELECT number FROM blobs)")
            database.execute("DELETE FROM sketches WHERE id NOT IN (SELECT sketch FROM holders)")
            database.execute("DELETE FROM keys WHERE sketch NOT IN (SELECT id FROM sketches)")
            database.execute("UPDATE listing SET is_indexed = 0")

    def declarations(self, blob: str) -> list[Declaration]:
        rows = self._rows("SELECT declarations FROM blobs WHERE id = ?", blob)
        with self._translated():
            return [Declaration(*fields) for (row,) in rows for fields in json.loads(zlib.decompress(row))]

    def blobs_naming(self, name: str, *, called: bool) -> list[str]:
        query = "SELECT id FROM names JOIN blobs ON number = blob WHERE name = ?"
        return [row[0] for row in self._rows(query, name_key(name, called=called))]

    def sketches_with(self, keys: Iterable[int], most: int) -> list[list[int]]:
        """For each key, up to `most` of the sketches that have it."""
        query = "SELECT sketch FROM keys WHERE key = ? LIMIT ?"
        with self._translated(), self._database as database:
            # One lock on the file for all of them.
            database.execute("BEGIN")
            return [[row[0] for row in database.execute(query, (key, most))] for key in keys]

    def sketch(self, sketch: int) -> Sketch | None:
        for (packed,) in self._rows("SELECT steps FROM sketches WHERE id = ?", sketch):
            found = Sketch.from_bytes(packed) if isinstance(packed, bytes) and not len(packed) % 12 else None
            if not found or found.id != sketch:
                raise Damaged("a sketch has changed")
            return found
        return None

    def holders(self, sketch: int, paths_of: Callable[[str], list[str]], most: int) -> list[tuple[str, int]]:
        """Up to `most` of the methods with this sketch, as path and number of the member."""
        query = "SELECT id, member FROM holders JOIN blobs ON number = blob WHERE sketch = ?"
        with self._translated(), closing(self._database.execute(query, (sketch,))) as rows:
            return list(islice(((path, member) for blob, member in rows for path in paths_of(blob)), most))


def _name_keys(declarations: list[Declaration]) -> set[int]:
    called = {name for declaration in declarations for name in declaration.calls}
    return {name_key(name, called=True) for name in called} | {
        name_key(declaration.name, called=False) for declaration in declarations
    }
