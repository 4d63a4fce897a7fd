"""One folder's passages, terms and vectors, in a SQLite file under `$PLAIT_HOME`."""

import hashlib
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from msgspec import Struct

from plait.search.words import terms
from plait.support.errors import PlaitError
from plait.support.files import write_atomically
from plait.support.home import make_home
from plait.tools.knowledge.passages import Reading

LOCK = ".lock"
LABEL = ".folder"
"""The endings of two files beside an index. The label holds the path of its documents."""

_FORMAT = 2  # Raise it when the schema, passages, terms or the model change: all is then redone.
_SECONDS_TO_WAIT = 60
_SCHEMA = """
PRAGMA journal_mode = WAL;
BEGIN IMMEDIATE;
CREATE TABLE documents (
    name TEXT PRIMARY KEY, stamp TEXT, problem TEXT, passages INTEGER, terms INTEGER
);
CREATE TABLE passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    document TEXT, place TEXT, heading TEXT, text TEXT, vector BLOB
);
CREATE INDEX of_document ON passages (document);
CREATE INDEX unembedded ON passages (id) WHERE vector IS NULL;
CREATE VIRTUAL TABLE words USING fts5 (terms, tokenize = ascii);
CREATE TABLE revision AS SELECT random() AS token;
PRAGMA user_version = 1;
COMMIT;
"""


def indexes_folder() -> Path:
    return make_home() / "knowledge"


class Contents(Struct):
    stamps: dict[str, str]
    problems: dict[str, str]
    unembedded: int


class Index:
    """Every method blocks, and each change is one transaction."""

    def __init__(self, project: Path, folder: Path) -> None:
        digest = hashlib.sha256(os.fsencode(f"{_FORMAT}\0{project}\0{folder}")).hexdigest()
        self.path = indexes_folder() / f"{digest[:32]}.db"
        if not (label := self.path.with_suffix(LABEL)).exists():
            self.path.parent.mkdir(mode=0o700, exist_ok=True)
            write_atomically(label, os.fsencode(folder))

    def contents(self) -> Contents | None:
        """None until it is created."""
        with self.reading() as db:
            if not db.execute("PRAGMA user_version").fetchone()[0]:
                return None
            return Contents(
                dict(db.execute("SELECT name, stamp FROM documents")),
                dict(db.execute("SELECT name, problem FROM documents WHERE problem != ''")),
                db.execute("SELECT count(*) FROM passages WHERE vector IS NULL").fetchone()[0],
            )

    def create(self) -> Contents:
        with self._connection() as db:
            db.executescript(_SCHEMA)
        return Contents({}, {}, 0)

    def put(self, name: str, stamp: str, reading: Reading) -> None:
        """Passages that the document had before keep their vectors."""
        title = Path(name).stem
        split = [terms(f"{title} {each.heading} {each.text}") for each in reading.passages]
        with self._writing() as db:
            rows = db.execute(
                "SELECT heading, text, vector FROM passages WHERE document = ?", [name]
            )
            vectors = {(heading, text): vector for heading, text, vector in rows}
            _remove(db, name)
            for passage, words in zip(reading.passages, split, strict=True):
                vector = vectors.get((passage.heading, passage.text))
                row = (name, passage.place, passage.heading, passage.text, vector)
                id = db.execute("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
                db.execute("INSERT INTO words (rowid, terms) VALUES (?, ?)", (id, " ".join(words)))
            summary = (name, stamp, reading.problem, len(split), sum(map(len, split)))
            db.execute("INSERT INTO documents VALUES (?, ?, ?, ?, ?)", summary)

    def remove(self, names: Iterable[str]) -> None:
        with self._writing() as db:
            for name in names:
                _remove(db, name)

    def unembedded(self, most: int) -> dict[int, str]:
        """The text to embed, by passage."""
        query = "SELECT id, heading || ' ' || text FROM passages WHERE vector IS NULL LIMIT ?"
        with self.reading() as db:
            return dict(db.execute(query, [most]))

    def set_vectors(self, vectors: Iterable[tuple[int, bytes]]) -> None:
        with self._writing() as db:
            rows = ((vector, id) for id, vector in vectors)
            db.executemany("UPDATE passages SET vector = ? WHERE id = ?", rows)

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """A view that others' changes do not disturb."""
        with self._connection() as db:
            db.execute("BEGIN")
            yield db

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._connection() as db, db:
            db.execute("PRAGMA synchronous = NORMAL")
            db.execute("BEGIN IMMEDIATE")
            db.execute("UPDATE revision SET token = random()")
            yield db

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, _SECONDS_TO_WAIT, isolation_level=None)) as db:
                yield db
        except sqlite3.DatabaseError as error:
            raise PlaitError(
                f"The index of the documents cannot be used ({error}). "
                f"Check that the disk has room, or delete {self.path} to have it rebuilt."
            ) from error


def _remove(db: sqlite3.Connection, name: str) -> None:
    own = "SELECT id FROM passages WHERE document = ?"
    db.execute(f"DELETE FROM words WHERE rowid IN ({own})", [name])
    db.execute("DELETE FROM passages WHERE document = ?", [name])
    db.execute("DELETE FROM documents WHERE name = ?", [name])
