"""models.yaml, `provider/model` names, keys and prices."""

import json
import subprocess
import sys

import pytest

from plait.models import default_model_name, open_model
from plait.models.messages import (
    Attachment,
    Message,
    Reply,
    Request,
    Text,
    ToolCall,
    ToolResult,
    Usage,
)
from plait.models.providers import PROVIDERS
from plait.models.remote import RemoteModel
from plait.models.settings import ModelEntry
from plait.support.credentials import save_credential
from plait.support.errors import Refused
from tests.kit.scripted import say
from tests.models.wire import ask, configure, turn, user

GOOD = "  good: {base_url: 'http://models.invalid/v1', model_id: m}\n"


def refusal(name=None):
    with pytest.raises(Refused) as caught:
        open_model(name)
    return caught.value


def test_the_default_follows_its_order(home, monkeypatch):
    assert default_model_name() == "local"
    save_credential("groq", "gsk-saved-key")
    assert default_model_name().startswith("groq/")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-ant-in-env")
    assert open_model().name.startswith("anthropic/claude")
    text = ""
    for line, expected in [
        (f"models:\n{GOOD}", "good"),
        ("starred: [groq/a, good]\n", "groq/a"),
        ("default: anthropic/b\n", "anthropic/b"),
    ]:
        text += line
        (home / "models.yaml").write_text(text)
        assert open_model().name == expected


def test_a_refusal_has_all_the_problems_of_that_model_and_no_others(home):
    (home / "models.yaml").write_text(
        "models:\n"
        "  a:\n"
        "    api: opnai-chat\n"
        "    base_url: localhost:8080\n"
        "    modelid: m\n"
        "  b: {base_url: 'http://x.invalid', model_id: m, price: {input: -1, output: 1}}\n"
        "  c: {base_url: 'http://x.invalid', model_id: m, api_key: 'env:ABSENT'}\n"
    )
    own = [refusal(name).problems for name in "abc"]
    assert [[problem.line for problem in each] for each in own] == [[2, 3, 4, 5], [6], [7]]
    problems = [problem for each in own for problem in each]
    assert all(problem.file.endswith("models.yaml") and problem.remedy for problem in problems)
    assert "Did you mean 'model_id'?" in problems[3].remedy and "ABSENT" in problems[5].message


def test_a_broken_entry_that_is_not_used_warns_once(home, caplog):
    (home / "models.yaml").write_text(f"models:\n{GOOD}  bad: {{model_id: m}}\n")
    assert open_model() is open_model("good")
    assert caplog.text.count("models.yaml:3: 'base_url' is missing") == 1
    assert "'base_url' is missing" in str(refusal("bad"))


@pytest.mark.parametrize(
    "setting",
    [
        "api_key: sk-written-out",
        "api_key: [sk-written-out]",
        "api_key: env:sk-written-out",
        "api_key: credential:sk-written-out-0123456789-0123456789",
        "apikey: sk-written-out",
        "headers: {Authorization: Bearer sk-written-out}",
        "headers: 'Authorization: sk-written-out'",
        "base_url: https://me:sk-written-out@x.invalid",
    ],
)
def test_a_key_in_the_file_is_refused_and_not_repeated(home, setting):
    url = "" if "base_url" in setting else "base_url: http://x.invalid"
    (home / "models.yaml").write_text(f"models:\n  a:\n    {setting}\n    model_id: m\n    {url}\n")
    error = refusal()
    assert error.problems[0].line == 3 and "written" not in str(error)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("god", "Did you mean 'good'?"),
        ("opnai/gpt", "Did you mean 'openai'?"),
        ("openai", "plait models list openai"),
        ("google/gemini-3.8-flash", "Set GOOGLE_API_KEY, or run `plait credentials set google`"),
    ],
)
def test_a_name_that_cannot_run_says_what_to_do(home, name, words):
    (home / "models.yaml").write_text(f"models:\n{GOOD}")
    assert words in str(refusal(name))


async def test_a_changed_key_is_seen(home, model, monkeypatch):
    model.respond = lambda request: request.headers["Authorization"][-1]
    configure(home, model.url, name="a", api_key="env:KEY")
    configure(home, model.url, name="b", api_key="credential:key")
    for version in "12":
        monkeypatch.setenv("KEY", f"the-key-{version}")
        save_credential("key", f"the-saved-key-{version}")
        assert [(await ask(name)).message.text for name in "ab"] == [version] * 2


def test_opening_a_custom_model_imports_nothing_slow(model):
    script = (
        "import sys, plait.models as m; m.open_model().highest_rates(1);"
        "print({'aiohttp', 'keyring', 'genai_prices', 'pydantic'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("provider", "path"),
    [
        ("openai", "/v1/responses"),
        ("anthropic", "/v1/messages"),
        ("google", "/v1beta/models/gemini-flash-latest:streamGenerateContent?alt=sse"),
        ("openrouter", "/v1/chat/completions"),
    ],
)
async def test_a_providers_model_runs_and_is_priced(model, monkeypatch, provider, path):
    known = PROVIDERS[provider]
    is_bare = provider in ("anthropic", "google")
    monkeypatch.setenv(known.url_variable, model.url.removesuffix("/v1" if is_bare else ""))
    monkeypatch.setenv(known.key_variables[-1], "the-providers-key")
    model.script(turn(known.api, "Hi"))
    name = f"{provider}/{known.default_model}"
    reply = await ask(name)
    dearest = open_model(name).highest_rates(30)
    assert model.requests[0].path == path and open_model(name).context > 100_000
    assert 7 * dearest[1] < reply.usage.cost_usd < 30 * dearest[0] + 7 * dearest[1]


async def test_ollama_needs_no_key_and_costs_nothing(model, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", model.url.removeprefix("http://").removesuffix("/v1"))
    model.script(say("Hi"))
    assert (await ask("ollama/qwen3:4b")).usage.cost_usd == 0
    assert model.requests[0].body["model"] == "qwen3:4b"


@pytest.mark.parametrize("provider", [each for each in PROVIDERS.values() if each.price_list])
def test_no_call_costs_more_than_its_highest_rates(monkeypatch, provider):
    monkeypatch.setenv(provider.key_variables[0], "the-providers-key")
    model = open_model(f"{provider.name}/{provider.default_model}")
    for size in (1, 199_999, 200_001, 272_001, 900_000):
        rates = model.highest_rates(size)
        for read, written in ((0, 0), (size, 0), (0, size)):
            reply = Reply(Message("assistant", ()), Usage(size, 500), True, read, written)
            assert 0 < model.prices.cost(reply) <= size * rates[0] + 500 * rates[1] + 1e-11


def test_a_model_of_unknown_price_has_no_rates(home, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "the-providers-key")
    configure(home, "http://models.invalid/v1", model_id="gpt-4.1")
    assert open_model("m").highest_rates(1) is open_model("openai/zzz").highest_rates(1) is None


def test_own_prices_count_cached_and_written_tokens(home):
    price = {"input": 2, "output": 10, "cached_input": 0.5}
    configure(home, "https://api.anthropic.com", "anthropic", "claude-opus-5", price=price)
    reply = Reply(Message("assistant", ()), Usage(1000, 100), True, 600, 200)
    assert open_model().prices.cost(reply) == (200 * 2 + 600 * 0.5 + 200 * 2.5 + 100 * 10) / 1e6
    assert open_model().highest_rates(1) == (2.5e-6, 1e-5)


@pytest.mark.parametrize(
    ("provider", "sent", "unsent"),
    [
        ("openai", ['"max_completion_tokens": 9', '"reasoning_effort": "none"'], []),
        ("openrouter", ['"reasoning": {"effort": "none"}'], ["reasoning_effort"]),
        ("deepseek", ['"reasoning_content": ""', '{"type": "disabled"}'], ["reasoning_effort"]),
        ("mistral", ['"document_url": "data:'], ["stream_options", "call_from_elsewhere"]),
    ],
)
async def test_dialects_of_openai_chat(model, provider, sent, unsent):
    call = ToolCall("call_from_elsewhere", "f", "{}")
    result = Message("tool", (ToolResult(call.id, "f", "ok"),))
    messages = [user("Hi"), Message("assistant", (Text("On it."), call)), result]
    messages.append(user("Read this.", Attachment("application/pdf", b"a")))
    remote = RemoteModel(
        "m", ModelEntry(base_url=model.url, model_id="m"), None, PROVIDERS[provider]
    )
    model.script(say("Done."))
    await remote.stream(
        Request(messages=messages, max_tokens=9, reasoning_effort="none"), lambda *_: None
    )
    text = json.dumps(model.requests[0].body)
    assert all(each in text for each in sent) and not any(each in text for each in unsent)
