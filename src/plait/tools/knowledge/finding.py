"""Finds the best passages: the nearest by words and by meaning are shortlisted, then scored."""

import sqlite3
import threading
from pathlib import Path

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from plait.search.scoring import Scorer
from plait.search.vectors import WIDTH, Floats, cosines, unpack
from plait.search.words import query_terms
from plait.tools.knowledge.index import Index

_SHORTLIST = 60
_MOST_MATCHES_RANKED = 5000
_LEAST_SHARE_OF_BEST = 0.3
_ROWS_A_FETCH = 2000
_INDEXES_IN_MEMORY = 4


class Found(Struct):
    score: float
    source: str
    text: str


class _Vectors(Struct):
    revision: int
    ids: NDArray[np.int64]
    rows: Floats


_in_memory: dict[Path, _Vectors] = {}
_loading = threading.Lock()


def find(index: Index, query: str, vector: bytes | None, most: int) -> list[Found]:
    with index.reading() as db:
        count = "SELECT count(*) FROM words WHERE words MATCH ?"
        holding = {t: db.execute(count, [f'"{t}"']).fetchone()[0] for t in query_terms(query)}
        shortlist = _by_words(db, holding)
        if vector:
            shortlist += _by_meaning(_vectors(index, db), vector)
        sizes = "SELECT total(passages), total(terms) FROM documents"
        passages, terms = db.execute(sizes).fetchone()
        rows = db.execute(
            "SELECT document, place, heading, text, vector, terms "
            "FROM passages JOIN words ON words.rowid = id "
            f"WHERE id IN ({','.join('?' * len(shortlist))})",
            shortlist,
        ).fetchall()
    scorer = Scorer(holding, passages, terms / max(passages, 1))
    found = []
    for document, place, heading, text, own, words in rows:
        cosine = float(cosines(unpack([own]), vector)[0]) if vector and own else None
        source = ", ".join(filter(None, (document, place, heading and f'under "{heading}"')))
        found.append(Found(scorer.score(words.split(" "), cosine), source, text))
    found.sort(key=lambda each: (-each.score, each.source))
    return [each for each in found[:most] if each.score > found[0].score * _LEAST_SHARE_OF_BEST]


def _by_words(db: sqlite3.Connection, holding: dict[str, int]) -> list[int]:
    """Ranking costs time for every match, so common terms count only where all terms meet."""
    # A term holds no quote, so in quotes it cannot be taken for syntax.
    present = sorted((count, f'"{term}"') for term, count in holding.items() if count)
    rare, matches = [], 0
    for count, phrase in present:
        if (matches := matches + count) <= _MOST_MATCHES_RANKED:
            rare.append(phrase)
    ids: list[int] = []
    select = "SELECT rowid FROM words WHERE words MATCH ?"
    if rare:
        ranked = db.execute(
            f"{select} ORDER BY bm25(words) LIMIT {_SHORTLIST}", [" OR ".join(rare)]
        )
        ids += (id for (id,) in ranked)
    # Without the commonest term each time, until some passage holds all the rest.
    for kept in range(len(present), len(rare), -1):
        together = " AND ".join(phrase for _, phrase in present[:kept])
        if rows := db.execute(f"{select} LIMIT {_SHORTLIST}", [together]).fetchall():
            return ids + [id for (id,) in rows]
    return ids


def _by_meaning(vectors: _Vectors, wanted: bytes) -> list[int]:
    ids = vectors.ids
    if len(ids) > _SHORTLIST:
        ids = ids[np.argpartition(cosines(vectors.rows, wanted), -_SHORTLIST)[-_SHORTLIST:]]
    return list(map(int, ids))


def _vectors(index: Index, db: sqlite3.Connection) -> _Vectors:
    revision = db.execute("SELECT token FROM revision").fetchone()[0]
    with _loading:
        vectors = _in_memory.pop(index.path, None)
        if not vectors or vectors.revision != revision:
            vectors = _load(db, revision)
        _in_memory[index.path] = vectors
        if len(_in_memory) > _INDEXES_IN_MEMORY:
            del _in_memory[next(iter(_in_memory))]
        return vectors


def _load(db: sqlite3.Connection, revision: int) -> _Vectors:
    most = db.execute("SELECT count(*) FROM passages").fetchone()[0]
    ids: list[int] = []
    rows = np.empty((most, WIDTH), np.float32)
    cursor = db.execute("SELECT id, vector FROM passages WHERE vector IS NOT NULL")
    while batch := cursor.fetchmany(_ROWS_A_FETCH):
        rows[len(ids) : len(ids) + len(batch)] = unpack([vector for _, vector in batch])
        ids += (id for id, _ in batch)
    return _Vectors(revision, np.array(ids, np.int64), rows[: len(ids)])
