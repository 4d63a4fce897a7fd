import asyncio
import os
import re
import shutil
import sys
from pathlib import Path

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

import plait
from plait.engine.events import Progress
from plait.search import extra_is_installed
from plait.tools.knowledge.passages import MAX_PASSAGE_CHARACTERS, by_heading, by_line
from tests.kit.documents import DRAWING, docx, pdf
from tests.kit.embedding import forget_model, stand_in_hub
from tests.kit.needs import ROOT
from tests.kit.scripted import call, say


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    with stand_in_hub(monkeypatch, tmp_path / "hf") as hub:
        yield hub


def save(**files):
    """`a_md="…"` writes docs/a.md."""
    Path("docs").mkdir(exist_ok=True)
    for name, content in files.items():
        data = content if isinstance(content, bytes) else content.encode()
        Path("docs", name.replace("_", ".")).write_bytes(data)


def flow(folder="docs"):
    return plait.Flow().add("ask", "input").add("k", "knowledge", folder=folder).wire("ask", "k")


def search(query, folder="docs", project="."):
    result = flow(folder).run(query, project=project)
    assert result.status == "done", result.error
    return result.text


def sources(text):
    return re.findall(r"^Source: (.*)", text, re.MULTILINE)


async def work_done(query):
    """The total of each kind of progress, and the answer."""
    events = [event async for event in flow().stream(query, project=".")]
    totals = {e.label: e.total for e in events if isinstance(e, Progress)}
    return (totals.get("Reading documents"), totals.get("Indexing passages")), events[-1].text


def readers():
    return [p for p in psutil.Process().children() if "knowledge" in " ".join(p.cmdline())]


def test_each_format_gives_its_file_and_place():
    save(
        a_md="---\ntitle: x\n---\n#\xa0Top\n\nCare\n---\n```\n# comment\n```\nquartz\n# Next\nno",
        b_TXT=b"\xef\xbb\xbf\r\n\r\nbasalt\r\nmore\r\n",
        c_pdf=pdf("first", "some gran-\nite here"),
        d_docx=docx("Größen", "marble"),
        e_html=b'<meta charset="latin1"><h1>Caf\xe9</h1><script>quartz</script><p>slate',
    )
    expected = {
        "quartz": 'docs/a.md, lines 6-11, under "Top > Care"',
        "basalt": "docs/b.TXT, lines 3-4",
        "granite": "docs/c.pdf, page 2",
        "marble": 'docs/d.docx, under "Größen"',
        "slate": 'docs/e.html, under "Café"',
    }
    assert {word: sources(search(word))[0] for word in expected} == expected
    assert [path.name for path in Path().iterdir()] == ["docs"]


@given(
    st.lists(st.sampled_from(["word ", "\n", "\n\n", "End. ", "字" * 400, " " * 500]), max_size=40)
)
def test_passages_lose_nothing_and_know_their_lines(parts):
    text = "".join(parts)
    passages = list(by_line(text))
    assert "".join("".join(p.text for p in passages).split()) == "".join(text.split())
    for passage in passages:
        numbers = [int(number) for number in re.findall(r"\d+", passage.place)]
        assert passage.text in "\n".join(text.split("\n")[numbers[0] - 1 : numbers[-1]])
        assert len(passage.text) <= MAX_PASSAGE_CHARACTERS


def test_headings_count_inside_lists_and_quotes_and_up_to_a_limit():
    passages = by_heading("- a\n- # One\n  b\n\n[x]: y\n\n> Two\n> ---\n> c\n")
    assert [each.heading for each in passages] == ["", "One", "One > Two"]
    save(a_md="# a\n" * 50_001)
    assert "docs/a.md: It has over 50,000 headings." in search("a")


def test_an_agent_finds_by_meaning(model):
    save(a_txt="The dog sleeps.", b_txt="The car is red.")
    model.script(call("knowledge", query="puppy"), say("Done."))
    assert plait.agent(tools=["knowledge"]).run("?", project=".").status == "done"
    assert sources(model.requests[-1].results[0]) == ["docs/a.txt, line 1"]


def test_a_query_is_only_text_in_any_language():
    save(a_txt="near and far", b_txt="我住在东京附近", c_txt="Это Москва")
    for query in ['NEAR("far', "far* OR", "terms: far -x ^", "far'; --", "far \0"]:
        assert sources(search(query))[0] == "docs/a.txt, line 1"
    assert sources(search("东京")) == ["docs/b.txt, line 1"]
    assert sources(search("МОСКВА")) == ["docs/c.txt, line 1"]
    assert search('"*').startswith("No passage")


def test_common_words_are_found_where_they_meet(monkeypatch):
    monkeypatch.setattr("plait.tools.knowledge.finding._MOST_MATCHES_RANKED", 50)
    save(a_md="# a\nальфа\n# b\nбета\n" * 100 + "# both\nальфа бета")
    assert sources(search("альфа бета"))[0].endswith('"both"')


async def test_only_changes_are_indexed():
    save(a_md="# One\ndog\n# Two\nold", b_txt="car", c_txt="refund")
    assert (await work_done("puppy"))[0] == (3, 4)
    assert (await work_done("puppy"))[0] == (None, None)
    before = Path("docs/a.md").stat()
    save(a_md="# One\ndog\n# Two\nnew")
    os.utime("docs/a.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    Path("docs/b.txt").unlink()
    work, text = await work_done("new old car")
    assert work == (1, 1)
    assert sources(text) == ['docs/a.md, lines 3-4, under "Two"']


@pytest.mark.parametrize("label", ["Reading documents", "Indexing passages"])
async def test_stop_keeps_what_was_indexed(label):
    save(**{f"n{number}_txt": f"note {number}" for number in range(60)})
    run = flow().start("note", project=".")

    def stop_part_way(event):
        if isinstance(event, Progress) and event.label == label and event.done >= 16:
            run.stop()

    run.listeners.append(stop_part_way)
    assert (await run).status == "stopped"
    assert not readers()
    (read, embedded), text = await work_done("note 59")
    assert 0 < (read or embedded) <= 44
    assert sources(text)[0] == "docs/n59.txt, line 1"


async def test_calls_and_processes_share_one_indexing(cli):
    save(**{f"n{number}_txt": f"note {number}" for number in range(30)}, a_txt="dog")
    flow().save("flow.yaml")
    others = [cli.start("run", "flow.yaml", "puppy", "--project", ".") for _ in range(2)]
    ours = await asyncio.gather(*(work_done("puppy") for _ in range(3)))
    texts = [text for _, text in ours] + [other.communicate()[0] for other in others]
    assert [sources(text) for text in texts] == [["docs/a.txt, line 1"]] * 5
    assert sum(read or 0 for (read, _), _ in ours) <= 31


def test_what_cannot_be_read_is_named_and_skipped():
    bad = {
        "locked_pdf": (pdf("x", locked=True), "encrypted"),
        "scan_pdf": (pdf(DRAWING), "OCR"),
        "mixed_pdf": (pdf("x", DRAWING), "no text: 2"),
        "torn_pdf": (b"%PDF-1.4 and no more", "damaged"),
        "locked_docx": (b"\xd0\xcf\x11\xe0" + bytes(600), "encrypted"),
        "torn_docx": (b"PK", "damaged"),
        "wide_txt": ("x".encode("utf-16"), "UTF-8"),
        "huge_md": (b"x" * 10_000_001, "over 10 MB"),
        "old_doc": (b"x", "Save it as"),
        "faq_csv": (b"dog,cat", "Save it as"),
    }
    save(good_txt="dog", picture_png=b"x", **{name: data for name, (data, _) in bad.items()})
    os.mkfifo("docs/pipe.txt")
    for text in (search("dog"), search("dog")):
        assert sources(text) == ["docs/good.txt, line 1"]
        assert "picture" not in text
        for name, (_, cause) in bad.items():
            assert re.search(rf"docs/{name.replace('_', '.')}: .*{cause}", text), name
    save(wide_txt="car")
    assert sources(search("car")) == ["docs/wide.txt, line 1"]


def test_a_long_page_is_read_to_its_end():
    save(a_html=f"<p>{'cat ' * 200}" * 130 + "<h1>Last</h1><p>dog")
    assert sources(search("dog"))[0] == 'docs/a.html, under "Last"'


def test_a_document_that_takes_too_long_is_skipped(monkeypatch):
    monkeypatch.setattr("plait.tools.knowledge.reader.MAX_SECONDS", 0)
    save(a_html="<p>dog" * 50_000)
    assert "docs/a.html: Reading it took over" in search("dog")
    assert not readers()


@pytest.mark.skipif(sys.platform != "linux", reason="needs file names that are not UTF-8")
def test_a_file_name_need_not_be_utf_8():
    save(**{"caf\udce9_txt": "dog"})
    assert sources(search("dog")) == ["docs/caf\\udce9.txt, line 1"]


def test_links_lead_to_nothing_private_or_outside(tmp_path, home, write):
    save(a_txt="dog")
    write("dog secret", ".env")
    write("dog linked", "elsewhere/b.txt")
    (tmp_path / "outside.txt").write_text("dog secret")
    (home / "private.txt").write_text("dog secret")
    links = {
        "env.txt": "../.env",
        "out.txt": tmp_path / "outside.txt",
        "home.txt": home / "private.txt",
        "up": tmp_path,
        "home": home,
        "circle": ".",
        "self.txt": "self.txt",
        "broken.txt": "missing",
        "inside": "../elsewhere",
    }
    for name, target in links.items():
        Path("docs", name).symlink_to(target)
    text = search("dog secret")
    assert sorted(sources(text)) == ["docs/a.txt, line 1", "docs/inside/b.txt, line 1"]
    assert "docs/out.txt: " in text
    (tmp_path / "outside.txt").unlink()
    assert "secret" not in search("dog secret", folder=".", project=tmp_path)


def test_a_document_that_becomes_a_link_outside_is_forgotten(tmp_path):
    save(a_txt="dog")
    assert sources(search("dog"))
    Path("docs/a.txt").rename(tmp_path / "a.txt")
    Path("docs/a.txt").symlink_to(tmp_path / "a.txt")
    assert not sources(search("dog"))


def test_bad_folders_are_named(tmp_path, monkeypatch):
    assert "--project" in flow().run("dog").error
    for folder in ("..", str(tmp_path)):
        assert "outside" in flow(folder).run("dog", project=".").error
    assert "no folder 'docs'" in flow().run("dog", project=".").error
    save()
    assert "no documents" in search("dog")
    save(a_txt="1", b_txt="2")
    monkeypatch.setattr("plait.tools.knowledge.documents.MAX_DOCUMENTS", 1)
    assert "over 1 documents" in flow().run("dog", project=".").error


def test_a_missing_extra_refuses_the_run(monkeypatch):
    save(a_txt="dog")
    with monkeypatch.context() as without:
        without.setitem(sys.modules, "onnxruntime", None)
        extra_is_installed.cache_clear()
        result = flow().run("dog", project=".")
    extra_is_installed.cache_clear()
    assert result.status == "refused"
    assert 'pip install ".[knowledge]"' in result.error


def test_without_the_model_it_says_so_and_catches_up_later(hub, monkeypatch):
    save(a_txt="dog")
    served, hub.repos = hub.repos, {}
    text = search("dog")
    assert sources(text) and "by words alone" in text
    hub.repos = served
    forget_model(monkeypatch)
    text = search("puppy")
    assert sources(text) and "by words alone" not in text


def test_a_damaged_index_is_named(home):
    save(a_txt="dog")
    search("dog")
    [index] = home.glob("knowledge/*.db")
    index.write_bytes(b"spoilt" * 1000)
    assert f"delete {index}" in flow().run("dog", project=".").error
    index.unlink()
    assert sources(search("dog"))


def test_pruning_takes_the_index_of_a_folder_that_is_gone(cli, home, write):
    for folder in ("gone", "docs", "unlabelled"):
        write("Quartz", f"{folder}/a.md")
        search("quartz", folder)
    labels = {Path(file.read_text()).name: file for file in home.glob("knowledge/*.folder")}
    shutil.rmtree("gone")
    labels["unlabelled"].unlink()
    dry = cli("runs", "prune", "--dry-run").stdout
    assert dry == "It would delete 0 runs and 1 knowledge index.\n"
    assert cli.json("runs", "prune")["indexes"] == 1
    assert cli.json("runs", "prune", "--older-than", "0")["indexes"] == 1
    assert {file.stem for file in home.glob("knowledge/*")} == {labels["docs"].stem}


def test_the_example_gives_its_model_the_passage_and_source(model):
    model.script(say("Five days."))
    examples = ROOT / "examples"
    assert plait.load(examples / "documents.yaml").run(project=examples).status == "done"
    asked = model.requests[0].user
    assert sources(asked)[0].startswith("documents/borrowing.md") and "5 days" in asked
