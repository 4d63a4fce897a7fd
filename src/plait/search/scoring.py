"""How well a text answers a query: BM25 and cosine similarity, each from 0 to 1, averaged."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import log

from plait.search.meaning import embed
from plait.search.words import is_mostly_latin, query_terms, terms
from plait.support.progress import OnProgress, unreported
from plait.support.threads import in_thread

_SATURATION, _LENGTH_WEIGHT = 0.5, 0.5  # BM25's k1 and b.
_UNRELATED, _SAME = 0.15, 0.75  # The cosines that the model gives such texts.


class Scorer:
    def __init__(self, holding: Mapping[str, int], texts: int, mean_length: float) -> None:
        """`holding` says how many of all the `texts` hold each of the query's terms."""
        rarity = {term: log(1 + (texts - n + 0.5) / (n + 0.5)) for term, n in holding.items()}
        self._weights = {term: weight for term, weight in rarity.items() if holding[term]}
        self._asked = sum(rarity.values()) or 1
        self._findable = sum(self._weights.values()) or 1
        self._mean_length = mean_length or 1

    def score(self, text: Sequence[str], cosine: float | None) -> float:
        """`text` is its terms."""
        length = 1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * len(text) / self._mean_length
        matched = 0.0
        for term in self._weights.keys() & text:
            times = text.count(term)
            matched += self._weights[term] * times / (times + _SATURATION * length)
        if cosine is None:
            return matched / self._findable
        # Words that no text holds count here, so that one stray match cannot outweigh meaning.
        meaning = min(max((cosine - _UNRELATED) / (_SAME - _UNRELATED), 0), 1)
        return (matched / self._asked + meaning) / 2


async def embed_query(query: str, on_progress: OnProgress) -> bytes | None:
    """None also for other scripts than Latin, in which all texts look alike to the model."""
    vectors = await embed([query], on_progress) if is_mostly_latin(query) else None
    return vectors[0] if vectors else None


async def relevance(
    query: str,
    texts: Sequence[str],
    vectors: Sequence[bytes | None] | None = None,
    on_progress: OnProgress = unreported,
) -> list[float]:
    """For each text, from 0 (nothing in common with `query`) to 1. A loose paraphrase gets 0.1."""
    known = {index: vector for index, vector in enumerate(vectors or ()) if vector}
    wanted = await embed_query(query, on_progress) if known else None
    return await in_thread(_score_all, query, texts, known, wanted)


def _score_all(
    query: str, texts: Sequence[str], vectors: Mapping[int, bytes], wanted: bytes | None
) -> list[float]:
    alike: dict[int, float] = {}
    if wanted:
        from plait.search.vectors import cosines, unpack

        found = cosines(unpack(list(vectors.values())), wanted).tolist()
        alike = dict(zip(vectors, found, strict=True))
    split = [_remembered_terms(text) for text in texts]
    asked = set(query_terms(query))
    holding = Counter(term for text in split for term in asked.intersection(text))
    mean_length = sum(map(len, split)) / max(len(split), 1)
    scorer = Scorer({term: holding[term] for term in asked}, len(split), mean_length)
    return [scorer.score(text, alike.get(index)) for index, text in enumerate(split)]


_remembered_terms = lru_cache(maxsize=20_000)(terms)
