"""Indexes a made-up folder of the given number of passages, and times searches in it."""

import asyncio
import json
import sys
import tempfile
from pathlib import Path
from statistics import median, quantiles
from time import perf_counter

import numpy as np

import plait
from plait.search import embed
from plait.search.meaning import model_failure
from plait.search.vectors import WIDTH, pack
from plait.support.home import home
from plait.tools.knowledge.documents import list_documents
from plait.tools.knowledge.index import Index
from plait.tools.knowledge.passages import Reading, by_line
from plait.tools.project.paths import Project

_PASSAGES_A_FILE, _WORDS_A_PASSAGE, _VOCABULARY, _QUERIES = 50, 120, 30_000, 100

_random = np.random.default_rng(0)


def _passages(count: int) -> list[str]:
    letters = list("abcdefghijklmnopqrstuvwxyz")
    words = ["".join(_random.choice(letters, _random.integers(4, 8))) for _ in range(_VOCABULARY)]
    odds = 1 / np.arange(1, _VOCABULARY + 1)
    drawn = _random.choice(_VOCABULARY, (count, _WORDS_A_PASSAGE), p=odds / odds.sum())
    return [" ".join(words[word] for word in row.tolist()) for row in drawn]


def _index(root: Path, passages: list[str]) -> None:
    for start in range(0, len(passages), _PASSAGES_A_FILE):
        file = root / f"part{start // 2500}" / f"{start}.txt"
        file.parent.mkdir(exist_ok=True)
        file.write_text("\n\n".join(passages[start : start + _PASSAGES_A_FILE]))
    index = Index(root, root)
    index.create()
    for name, document in list_documents(Project(root, home()), root).documents.items():
        index.put(name, document.stamp, Reading(list(by_line(Path(document.path).read_text()))))
    ids = index.unembedded(2 * len(passages))
    assert len(ids) == len(passages), len(ids)
    index.set_vectors((id, pack(_random.standard_normal(WIDTH, np.float32))) for id in ids)


async def _measure(root: Path, passages: list[str]) -> dict[str, float]:
    assert await embed([]) is not None, model_failure()
    flow = plait.Flow().add("ask", "input").add("search", "knowledge").wire("ask", "search")
    times = []
    for passage in _random.integers(len(passages), size=_QUERIES + 1):
        query = " ".join(passages[passage].split()[: _random.integers(2, 9)])
        began = perf_counter()
        result = await flow.arun(query, project=root)
        times.append((perf_counter() - began) * 1000)
        assert result.text.startswith("Source: "), result
    first, *rest = times
    return {
        "First, which loads the vectors": first,
        "Median search": median(rest),
        "95th percentile": quantiles(rest, n=20)[-1],
    }


def main() -> None:
    passages = _passages(int(sys.argv[1]))
    with tempfile.TemporaryDirectory(prefix="plait-bench-") as folder:
        root = Path(folder).resolve()
        _index(root, passages)
        print(json.dumps(asyncio.run(_measure(root, passages))))


if __name__ == "__main__":
    main()
