"""The search that memory and knowledge share: by words and by meaning together.

    vectors = await embed(texts, on_progress)        # Keep each beside its text. It may be None.
    scores = await relevance(query, texts, vectors)  # From 0 (unrelated) to 1, in the same order.

Meaning needs the `knowledge` extra and a model that is downloaded once. Without either, `embed`
returns None and `relevance` goes by words alone, as it does for any text whose vector is None.
Both work off the event loop and can be cancelled.
"""

from plait.search.meaning import embed, extra_is_installed
from plait.search.scoring import relevance

__all__ = ["embed", "extra_is_installed", "relevance"]
