import json

import pytest

import plait
from plait.support.credentials import save_credential
from tests.kit.scripted import call, say
from tests.kit.tooling import agent_flow, results_of, step_flow

TOKEN = "Bearer tok-0123456789"


def ask(model, *calls, **settings):
    return results_of(model, agent_flow("http", **settings), *calls, allow=["network"])


def test_a_model_sends_a_request_and_sees_the_response(model, site):
    url = site.page("/items", '{"id": 7}', "application/json", 201, Link="</next>", X_Noise="1")
    (result,) = ask(model, call("t", url=url, method="put", headers={"X-A": "b"}, body={"é": 1}))
    assert result == 'HTTP 201 Created\nContent-Type: application/json\nLink: </next>\n\n{"id": 7}'
    (visit,) = site.visits
    assert (visit.method, json.loads(visit.body), visit.headers["X-A"]) == ("PUT", {"é": 1}, "b")
    assert visit.headers["Content-Type"] == "application/json"


@pytest.mark.parametrize("body", [[{"id": 1}, "é"], [], {}])
def test_a_body_may_be_any_json(model, site, body):
    ask(model, call("t", url=site.page("/items"), method="POST", body=body))
    (visit,) = site.visits
    assert (json.loads(visit.body), visit.headers["Content-Type"]) == (body, "application/json")


def test_mistakes_and_failures_go_back_to_the_model(model, site):
    results = ask(
        model,
        call("t", url=f"{site.url}/missing"),
        call("t", url=site.url, method="TRACE"),
        call("t", url=site.url, headers={"A": "b\r\nC: d"}),
        call("t", url=site.url, headers={"HOST": "other"}),
    )
    causes = ["HTTP 404 Not Found\n\nNo such page", "must be one of", "one line", "cannot be set"]
    assert all(cause in result for cause, result in zip(causes, results, strict=True)), results
    assert len(site.visits) == 1


def test_bodies_are_decoded_or_described(model, site):
    text, binary, image = ask(
        model,
        call("t", url=site.page("/a", "café".encode("latin-1"), "text/plain; charset=latin-1")),
        call("t", url=site.page("/b", b"PK\0\0", "application/zip")),
        call("t", url=site.page("/c", b"\x89PNG\0", "image/png")),
    )
    assert text.endswith("café") and "4 bytes: not text" in binary and "attached" in image
    assert "data:image/png;base64,iVBORwA=" in json.dumps(model.requests[-1].body)


def test_a_step_posts_the_incoming_text_and_gives_the_body(site):
    flow = step_flow("http", url=site.page("/hook", "Thanks"), headers={"X-A": "b"})
    assert flow.run("Hello, wörld", allow=["network"]).text == "Thanks"
    (visit,) = site.visits
    assert (visit.method, visit.body.decode(), visit.headers["X-A"]) == (
        "POST",
        "Hello, wörld",
        "b",
    )


def test_a_step_fails_on_an_error_status(site):
    result = step_flow("http").run(f"{site.url}/missing", allow=["network"])
    assert result.status == "failed" and "HTTP 404" in result.error


@pytest.mark.parametrize(("status", "then"), [(303, ("GET", b"")), (307, ("POST", b"Hi"))])
def test_a_redirect_keeps_or_drops_the_body_as_its_status_says(site, status, then):
    url = site.page("/", status=status, Location=site.page("/next", "Here"))
    assert step_flow("http", url=url).run("Hi", allow=["network"]).text == "Here"
    assert (site.visits[1].method, site.visits[1].body) == then


def test_a_steps_settings_are_not_mistaken_for_limits_on_a_model(model, site):
    result = agent_flow("http", url=site.url).run("Go.")
    assert result.status == "refused" and "'url' applies to a step" in result.error


@pytest.mark.parametrize("typed", ["{}", "http://{}/"])
def test_nothing_is_sent_until_allowed_and_a_permission_can_keep_to_a_host(model, sites, typed):
    first, second = sites(), sites()
    urls = first.page("/1"), first.page("/2"), second.page("/3")
    model.script(*(call("t", url=url) for url in urls), say("Finished."))
    result = agent_flow("http").run("Go.")
    (question,) = result.approvals
    assert (question.narrowing.value, question.effects, first.visits) == (
        first.host,
        ["network"],
        [],
    )
    decision = plait.Decision(True, scope="run", only=typed.format(first.host))
    result = plait.find_run(result.run).resume({question.id: decision})
    assert [each.narrowing.value for each in result.approvals] == [second.host]
    assert (len(first.visits), second.visits) == (2, [])


def test_approving_one_address_does_not_approve_where_it_redirects(sites):
    first, second = sites(), sites()
    url = first.page("/", status=302, Location=second.url)
    result = plait.find_run(step_flow("http").run(url).run).approve()
    assert "redirects to another host" in result.error and second.visits == []


def test_a_credential_goes_to_its_own_host_alone_and_is_never_shown(model, sites, home):
    own, other = sites(), sites()
    save_credential("api", TOKEN, host=own.host)
    own.page("/echo", lambda handler: [handler.headers["Authorization"]])
    results = ask(
        model,
        call(
            "t", url=own.page("/old", status=301, Location="/echo"), headers={"authorization": "x"}
        ),
        call("t", url=other.page("/")),
        call("t", url=own.page("/away", status=307, Location=other.url)),
        call("t", url=f"http://{own.host}@{other.host}/"),
        credential="api",
    )
    assert [visit.headers.get_all("Authorization") for visit in own.visits] == [[TOKEN]] * 3
    assert len(other.visits) == 3 and "tok-" not in str([str(v.headers) for v in other.visits])
    assert results[0].endswith("[hidden]")
    assert "tok-" not in json.dumps([request.body for request in model.requests])
    assert not any(b"tok-0123" in file.read_bytes() for file in home.glob("plait.db*"))


def test_a_credential_is_sent_only_when_the_flow_names_it(site):
    save_credential("api", TOKEN, host=site.host)
    step_flow("http").run(site.page("/"), allow=["network"])
    assert "Authorization" not in site.visits[0].headers


def test_a_credential_is_not_sent_in_clear_to_a_host_that_is_not_plainly_loopback(site):
    save_credential("api", TOKEN, host="127.1")
    result = step_flow("http", credential="api").run(f"http://127.1:{site.port}", allow=["network"])
    assert "only sent over https" in result.error and site.visits == []


def test_a_credential_without_a_host_cannot_be_used(site):
    save_credential("openai", "sk-0123456789")
    result = step_flow("http", credential="openai").run(site.url, allow=["network"])
    assert result.status == "refused" and "--host" in result.error


@pytest.mark.parametrize("kind", ["http", "web_page"])
def test_a_step_passes_on_the_whole_body_or_fails(site, kind):
    def fetch(body):
        return step_flow(kind).run(site.page("/data", body), allow=["network"])

    assert fetch("x" * 5_000_000).text == "x" * 5_000_000
    assert "over the 5,000,000 bytes" in fetch("x" * 5_000_001).error
    assert "not text" in fetch(b"PK\0\0").error
