import asyncio
import json
import os
import random
import re
import signal
import subprocess
import sys
import threading
import urllib.error
import urllib.request
from pathlib import Path

import psutil
import pytest

from plait.models.local import open_local
from plait.models.local.names import SHORT_LIST
from plait.models.messages import Message, Request, Text, ToolSpec
from plait.models.model import ModelError
from plait.support.errors import Refused
from tests.kit.hub import Hub, tiny_llama
from tests.kit.waiting import eventually

BEST, SECOND = SHORT_LIST
BYTES = random.Random(0).randbytes(300_000)
PLAIN = "local/acme/plain:Q4_K_M"
TINY = "local/acme/tiny:Q8_0"


def workers(parent=None):
    def is_worker(child):
        try:
            return "plait.models.local.worker" in child.cmdline()
        except psutil.NoSuchProcess:
            return False

    return list(filter(is_worker, psutil.Process(parent).children()))


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture(autouse=True)
def started(monkeypatch):
    """The workers by name. None outlives its test."""
    started = {}
    monkeypatch.setattr("plait.models.local.model._workers", started)
    yield started
    for worker in started.values():
        worker.stop()
    eventually(lambda: not workers())


@pytest.fixture
def hub(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("HF_")]:
        monkeypatch.delenv(name)
    with Hub() as hub:
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
        hub.repos["acme/plain"] = {"plain-Q4_K_M.gguf": BYTES}
        hub.repos["acme/tiny"] = tiny_llama()
        yield hub
        hub.shutdown()


@pytest.fixture
def stalled(hub):
    """Downloads stop half way until this event is set."""
    go_on = threading.Event()

    def send(body, write):
        write(body[: len(body) // 2])
        go_on.wait()
        write(body[len(body) // 2 :])

    hub.send = send
    yield go_on
    go_on.set()


def ignore(*arguments):
    pass


async def download(name, on_progress=ignore):
    """The file that `name` led to. It is not a model, so llama.cpp's refusal gives its path."""
    with pytest.raises(ModelError) as caught:
        await open_local(name).prepare(on_progress)
    if not (found := re.search(r"could not load (.+?\.gguf)", str(caught.value))):
        raise caught.value
    return Path(found[1])


async def until(condition):
    return await asyncio.to_thread(eventually, condition)


def arrived(tmp_path):
    return sum(file.stat().st_size for file in (tmp_path / "hf").rglob("*.partial"))


async def ask(model, text="Hello.", on_delta=ignore, max_tokens=3, **request):
    messages = [Message("user", (Text(text),))]
    request = Request(messages=messages, max_tokens=max_tokens, temperature=0, **request)
    return await model.stream(request, on_delta)


@pytest.mark.parametrize("name", ["local/", "local/a/b", "local/b:Q8_0", "local/../b:Q8_0"])
def test_a_malformed_name_is_refused_with_the_right_form(name):
    with pytest.raises(Refused, match="local/OWNER/REPO:QUANT"):
        open_local(name)


def test_a_missing_extra_is_named_with_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "xllamacpp", None)
    with pytest.raises(Refused, match=r'pip install "\.\[local\]"'):
        open_local("local")


def test_opening_is_free_and_starts_nothing(hub):
    assert open_local("local").highest_rates(1000) == (0, 0)
    assert (workers(), hub.requests) == ([], [])


async def test_a_model_is_downloaded_with_progress_and_only_once(hub, home):
    seen = []
    path = await download(PLAIN, lambda *progress: seen.append(progress))
    assert path.read_bytes() == BYTES
    assert seen[0] == ("Downloading acme/plain", 0, len(BYTES))
    assert seen[-2] == ("Downloading acme/plain", len(BYTES), len(BYTES))
    hub.requests.clear()
    assert await download(PLAIN.lower()) == path
    assert (hub.requests, list(home.iterdir())) == ([], [])


async def test_the_quantisation_picks_its_own_file_with_all_its_parts(hub):
    parts = [f"Q4_K/m-Q4_K-0000{part}-of-00002.gguf" for part in (1, 2)]
    others = ["m-Q4_K_M.gguf", "m-IQ4_K.gguf", "mmproj-Q4_K.gguf"]
    hub.repos["acme/many"] = {name: name.encode() for name in (*others, *parts)}
    path = await download("local/acme/many:Q4_K")
    assert path.read_text() == parts[0]
    assert sorted(file.read_text() for file in path.parent.iterdir()) == parts
    with pytest.raises(ModelError, match=r"no Q2_K file\. Choose from: IQ4_K, Q4_K, Q4_K_M"):
        await download("local/acme/many:Q2_K")


@pytest.mark.parametrize("meanwhile", ["nothing", "ranges are ignored", "the model changes"])
async def test_a_cancelled_download_is_taken_up_again(hub, stalled, tmp_path, meanwhile):
    fetching = asyncio.create_task(download(PLAIN))
    await until(lambda: arrived(tmp_path) == len(BYTES) // 2)
    fetching.cancel()
    await until(lambda: not workers())
    stalled.set()
    hub.honours_ranges = meanwhile != "ranges are ignored"
    files = hub.repos["acme/plain"]
    if meanwhile == "the model changes":
        hub.commit, files["plain-Q4_K_M.gguf"] = "2" * 40, BYTES[::-1]
    assert (await download(PLAIN)).read_bytes() == files["plain-Q4_K_M.gguf"]
    assert hub.downloads[-1][1] == (len(BYTES) // 2 if meanwhile == "nothing" else 0)
    assert arrived(tmp_path) == 0


async def test_a_dropped_connection_is_made_again(hub):
    hub.send = lambda body, write: write(body[:200_000])
    assert (await download(PLAIN)).read_bytes() == BYTES
    assert [start for _, start in hub.downloads] == [0, 200_000]


async def test_a_damaged_download_is_not_kept(hub):
    hub.send = lambda body, write: write(body[::-1])
    with pytest.raises(ModelError, match="arrived damaged"):
        await download(PLAIN)
    hub.send = lambda body, write: write(body)
    assert (await download(PLAIN)).read_bytes() == BYTES


async def test_two_processes_share_one_download(hub, stalled):
    def release_once_one_waits(label, done, total):
        if label.startswith("Waiting for another process"):
            stalled.set()

    paths = await asyncio.gather(
        *(download(name, release_once_one_waits) for name in (PLAIN, PLAIN.lower()))
    )
    assert [path.read_bytes() for path in paths] == [BYTES, BYTES]
    assert len(hub.downloads) == 1


async def test_local_is_the_first_model_served_and_stays_so(hub, started):
    hub.repos |= {BEST.repo: 403, SECOND.repo: tiny_llama()}
    labels = []
    model = open_local("local")
    await model.prepare(lambda label, *amounts: labels.append(label))
    assert f"Loading {SECOND}" in labels
    assert (await ask(model)).model == f"local/{SECOND}"
    hub.repos[BEST.repo] = {f"best-{BEST.quant}.gguf": BYTES}
    hub.requests.clear()
    started.pop("local").stop()
    assert (await ask(model)).model == f"local/{SECOND}"
    assert hub.requests == []


@pytest.mark.parametrize("status", [429, 503])
async def test_a_passing_fault_does_not_settle_on_the_weaker_model(hub, status):
    hub.repos |= {BEST.repo: status, SECOND.repo: {f"second-{SECOND.quant}.gguf": b"second"}}
    await download(f"local/{SECOND}")
    with pytest.raises(ModelError, match=f"Could not download {BEST.repo}"):
        await download("local")
    hub.repos[BEST.repo] = {f"best-{BEST.quant}.gguf": BYTES}
    assert (await download("local")).read_bytes() == BYTES


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("local/acme/absent:Q8_0", "does not serve acme/absent"),
        ("local/acme/tiny:Q4_K_M", "only to Q8_0 or F16"),
        ("local/acme/other:Q8_0", "only the plain Llama architecture"),
        (PLAIN, "could not load .*plain-Q4_K_M.gguf"),
    ],
)
async def test_a_model_that_cannot_run_says_why(hub, name, cause):
    hub.repos["acme/other"] = tiny_llama(model_type="gemma")
    with pytest.raises(ModelError, match=cause):
        await open_local(name).prepare(ignore)
    assert ("model.safetensors", 0) not in hub.downloads


async def test_an_interrupted_conversion_is_redone_from_the_downloaded_files(hub, tmp_path):
    files = hub.repos["acme/tiny"]
    work = tmp_path / "hf/assets/plait/acme--tiny/Q8_0.unfinished" / hub.commit
    left = {f"source/{name}": content for name, content in files.items()}
    for name, content in (left | {"gguf/model.gguf": b"GGUF, half written"}).items():
        (work / name).parent.mkdir(parents=True, exist_ok=True)
        (work / name).write_bytes(content)
    assert (await ask(open_local(TINY))).message.text == "aaa"
    assert hub.downloads == []
    assert not work.exists()


async def test_parallel_calls_share_one_server_that_only_plait_can_use(hub):
    Path("msgspec.py").write_text("raise SystemExit('imported from the working folder')")
    cancelled = asyncio.create_task(open_local(TINY).prepare(ignore))
    calls = [asyncio.create_task(ask(open_local(TINY), max_tokens=n)) for n in range(1, 7)]
    await asyncio.sleep(0)
    cancelled.cancel()
    replies = await asyncio.gather(*calls)
    assert [reply.message.text for reply in replies] == ["a" * n for n in range(1, 7)]
    assert {reply.usage.cost_usd for reply in replies} == {0}

    [worker] = workers()
    [address] = [each.laddr for each in worker.net_connections() if each.status == "LISTEN"]
    assert address.ip == "127.0.0.1"
    body = json.dumps({"messages": [{"role": "user", "content": "Hi"}], "max_tokens": 1}).encode()
    with pytest.raises(urllib.error.HTTPError, match="401"):
        urllib.request.urlopen(f"http://127.0.0.1:{address.port}/v1/chat/completions", body)


async def test_tools_reach_a_model_whose_template_ignores_them(hub):
    model = open_local(TINY)
    tool = ToolSpec("now", "x" * 500, {"type": "object", "properties": {}})
    without, with_tool = await ask(model), await ask(model, tools=[tool])
    assert with_tool.usage.input_tokens > without.usage.input_tokens + 500


async def test_a_prompt_beyond_the_context_is_refused_and_the_server_goes_on(hub):
    model = open_local(TINY)
    with pytest.raises(ModelError) as caught:
        await ask(model, "b" * 9000)
    assert caught.value.kind == "context"
    assert (await ask(model)).message.text == "aaa"


async def test_a_server_that_dies_is_reported_and_started_again(hub):
    model = open_local(TINY)
    await model.prepare(ignore)
    [worker] = workers()

    def kill(*delta):
        if worker.is_running():
            worker.kill()

    with pytest.raises(ModelError, match=r"ended unexpectedly \(Killed") as caught:
        await ask(model, on_delta=kill, max_tokens=4000)
    assert caught.value.retryable
    assert (await ask(model)).message.text == "aaa"


HOST = f"""
import asyncio, sys
from plait.models.local import open_local
try:
    asyncio.run(open_local({TINY!r}).prepare(lambda *progress: None))
    print("ready", flush=True)
    sys.stdin.read()
except KeyboardInterrupt:
    pass
"""


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize("moment", ["downloading", "serving"])
def test_the_worker_ends_quietly_with_plait(hub, stalled, moment, ending):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", HOST], start_new_session=True, **pipes) as host:
        eventually(lambda: hub.downloads)
        if moment == "serving":
            stalled.set()
            assert host.stdout.readline() == b"ready\n"
        [worker] = workers(host.pid)
        os.killpg(host.pid, ending)
        eventually(lambda: is_gone(worker))
        assert host.stderr.read() == b""


@pytest.mark.timeout(600)
async def test_a_real_model_still_makes_sense_after_conversion():
    model = open_local("local/HuggingFaceTB/SmolLM2-135M-Instruct:Q8_0")
    reply = await ask(model, "What is the capital of France?", max_tokens=7)
    assert reply.message.text == "The capital of France is Paris."
