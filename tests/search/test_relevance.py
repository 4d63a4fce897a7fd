import asyncio
import threading

import pytest

from plait.search import embed, relevance
from plait.search.meaning import model_failure
from tests.kit.embedding import forget_model, stand_in_hub
from tests.kit.large import needs_large_model

TEXTS = ["My dog is called Biscuit", "The car is red", "Order XK-4471 is late"]


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with stand_in_hub(monkeypatch, tmp_path / "hf") as hub:
        yield hub


def best(scores):
    assert max(scores) > 0
    return scores.index(max(scores))


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("policies", "Our policy"),
        ("running", "She runs"),
        ("cafe", "Le CAFÉ"),
        ("café", "cafe\u0301"),
        ("STRASSE", "Die Straße"),
        ("istanbul", "İSTANBUL’da"),
        ("office", "The o\ufb03ce"),
        ("handbook", "hand\u00adbook"),
        ("retries", "max_retries=3"),
        ("москва", "Это Москва."),
        ("东京", "我住在东京附近"),
        ("猫", "私は猫が好きです"),
        ("서울", "나는 서울에서 산다"),
        ("แมว", "ฉันชอบแมวมาก"),
        ("किताब", "यह किताब है"),
        ("كتاب", "هذا كِتَاب"),
        ("the who", "The Who"),
    ],
)
async def test_words_are_found_in_any_language_and_form(query, text):
    scores = await relevance(query, ["Something else, कितना", text])
    assert scores[0] == 0 and 0.3 < scores[1] <= 1


async def test_filler_words_match_nothing_and_rare_words_count_most():
    assert await relevance("what is the weather", TEXTS) == [0, 0, 0]
    assert best(await relevance("red kite", ["red car", "red bus", "blue kite"])) == 2
    assert await relevance("", TEXTS) == [0, 0, 0]
    assert await relevance("dog", []) == []


async def test_meaning_and_words_both_count(hub):
    vectors = await embed(TEXTS)
    assert best(await relevance("puppy", TEXTS, vectors)) == 0
    assert best(await relevance("xk-4471", TEXTS, vectors)) == 2
    assert best(await relevance("red", TEXTS, [vectors[0], None, None])) == 1


async def test_the_model_is_downloaded_once_with_progress(hub, monkeypatch):
    heard = []
    first = await embed(TEXTS, lambda *progress: heard.append(progress))
    label, done, total = heard[-1]
    assert "Downloading" in label and done == total > 0
    forget_model(monkeypatch)
    hub.requests.clear()
    assert await embed(TEXTS) == first
    assert not hub.requests


async def test_a_withheld_model_is_asked_for_once_and_words_still_work(hub):
    hub.repos.clear()
    assert await embed(TEXTS) is None
    assert "404" in model_failure()
    hub.requests.clear()
    assert best(await relevance("dogs", TEXTS, [b"\0" * 768] * 3)) == 0
    assert not hub.requests


async def test_a_stalled_download_can_be_cancelled_and_tried_again(hub):
    stalled, released = threading.Event(), threading.Event()
    hub.send = lambda body, write: (stalled.set(), released.wait(20), write(body))
    task = asyncio.create_task(embed(TEXTS))
    assert await asyncio.to_thread(stalled.wait, 20)
    task.cancel()
    await asyncio.wait([task])
    assert task.cancelled()
    released.set()
    assert len(await embed(TEXTS)) == 3


async def test_the_real_model_finds_a_paraphrase(monkeypatch):
    needs_large_model()
    forget_model(monkeypatch)
    vectors = await embed([*TEXTS, "", "\udcff" + "long " * 5000])
    assert best(await relevance("what did I name my pet?", TEXTS, vectors[:3])) == 0
    assert best(await relevance("colour of the vehicle", TEXTS, vectors[:3])) == 1
