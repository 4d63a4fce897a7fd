import asyncio
import json
import sqlite3
import sys
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest

import plait
from plait.support.credentials import save_credential
from plait.testing.keep import keep
from plait.testing.offline import play
from tests.kit.postgres import PASSWORD
from tests.kit.scripted import call
from tests.kit.tooling import agent_flow, results_of, step_flow
from tests.kit.waiting import eventually

SHOP = """
    CREATE TABLE teas (id integer PRIMARY KEY, name text);
    CREATE TABLE orders (tea integer REFERENCES teas (id), price numeric);
    INSERT INTO teas VALUES (1, 'Assam'), (2, 'Pu''er 普洱');
"""
TEAS = [{"id": 1, "name": "Assam"}, {"id": 2, "name": "Pu'er 普洱"}]
COUNTING = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "


@pytest.fixture
def lite():
    path = Path("my shop #1.db").absolute()
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(SHOP)
    save_credential("shop", f"sqlite:///{path}")
    return path


@pytest.fixture
def server(postgres):
    import psycopg

    url = postgres.new_database()
    save_credential("shop", url)
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(SHOP)
        yield connection


@pytest.fixture(params=["lite", "server"])
def mark(request):
    """Sets up each kind of database in turn, and gives its placeholder."""
    request.getfixturevalue(request.param)
    return "?" if request.param == "lite" else "$1"


def run(text, allow=(), **settings):
    return step_flow("sql", connection="shop", **settings).run(text, allow=allow)


def change(text, **settings):
    return run(text, ["write"], read_only=False, **settings)


def teas():
    return json.loads(
        run("-- all\nSELECT * FROM teas WHERE name LIKE '%' ORDER BY id; -- done").text
    )


def test_a_model_finds_the_tables_and_queries_them(mark, model):
    schema, rows, mistake = results_of(
        model,
        agent_flow("sql", connection="shop"),
        call("t"),
        call("t", query=f"SELECT name FROM teas WHERE id = {mark}", parameters=[2]),
        call("t", query="SELECT colour FROM teas"),
    )
    assert "teas (id integer" in schema and "REFERENCES teas" in schema
    assert rows == '[{"name":"Pu\'er 普洱"}]' and "colour" in mistake
    assert f"written {mark}" in json.dumps(model.requests[0].body["tools"])


def test_incoming_text_is_a_parameter_and_never_sql(mark):
    query = f"SELECT id FROM teas WHERE name = {mark}"
    answers = [run(text, query=query).text for text in ("Assam", '["Assam"]', "' OR ''='")]
    assert answers == ['[{"id":1}]', '[{"id":1}]', "[]"]
    assert run("Anything", query="SELECT '? $1' AS a").text == '[{"a":"? $1"}]'


def test_a_write_needs_the_setting_and_permission(mark):
    assert "read-only" in run("DELETE FROM teas", ["write"]).error
    waiting = run("DELETE FROM teas WHERE id = 2", read_only=False)
    assert waiting.status == "waiting" and teas() == TEAS
    assert plait.find_run(waiting.run).approve().text == "Done. Rows changed: 1."
    assert change("INSERT INTO teas VALUES (3, 'Oolong') RETURNING id").text == '[{"id":3}]'
    assert change("WITH x AS (SELECT 3) DELETE FROM teas WHERE id = 3").text.startswith("Done.")
    assert change("DELETE FROM teas; DROP TABLE orders").status == "failed"
    assert "foreign key" in change("INSERT INTO orders VALUES (9, 1)").error.lower()
    assert teas() == TEAS[:1]


def test_a_write_is_whole_though_its_rows_are_cut(mark):
    assert "The statement ran." in change("DELETE FROM teas RETURNING id", max_rows=1).error
    assert teas() == []


def test_sqlite_stays_read_only(lite):
    before = lite.read_bytes()
    for query in (
        "SELECT 1; DELETE FROM teas",
        "WITH x AS (SELECT 1) DELETE FROM teas",
        "PRAGMA query_only = OFF",
        "PRAGMA journal_mode = WAL",
        "PRAGMA user_version = 7",
        "CREATE TEMP TABLE t (a)",
        "ATTACH 'other.db' AS other",
        "VACUUM INTO 'copy.db'",
        "SELECT load_extension('x')",
    ):
        assert run(query).status == "failed", query
    assert lite.read_bytes() == before and list(Path().iterdir()) == [Path(lite.name)]
    assert (
        run("SELECT name FROM pragma_table_info('teas')").text
        == '[{"name":"id"},\n{"name":"name"}]'
    )


def test_sqlite_full_text_search_and_logs_work(lite):
    assert change("CREATE VIRTUAL TABLE notes USING fts5(body)").status == "done"
    assert change("VACUUM").status == "done"
    with closing(sqlite3.connect(lite, isolation_level=None)) as other:
        other.executescript("PRAGMA journal_mode = WAL; INSERT INTO notes VALUES ('green tea')")
        assert run("SELECT * FROM notes('tea')").text == '[{"body":"green tea"}]'


def test_sqlite_reaches_no_other_file_even_when_it_may_write(lite, home):
    assert teas() == TEAS
    for query in (
        f"ATTACH '{home}/plait.db' AS s",
        "ATTACH 'a' || '.db' AS s",
        "VACUUM INTO 'a.db'",
    ):
        assert "Other files cannot" in change(query).error
    Path("link.db").symlink_to(home / "plait.db")
    Path("hard.db").hardlink_to(home / "plait.db")
    for path in (home / "plait.db", "link.db", "hard.db"):
        save_credential("shop", f"sqlite:///{path}")
        assert "out of a tool's reach" in run("SELECT 1").error


def test_postgres_stays_read_only_even_for_a_superuser(server, postgres):
    out = postgres.folder / "out"
    server.execute("CREATE FUNCTION wipe() RETURNS void LANGUAGE sql AS 'DELETE FROM teas'")
    for query in (
        "SET TRANSACTION READ WRITE",
        "COMMIT; DELETE FROM teas",
        "SELECT 1) x; COMMIT; DELETE FROM teas; SELECT * FROM (SELECT 1",
        "SHOW all; COMMIT; DELETE FROM teas",
        "WITH gone AS (DELETE FROM teas RETURNING 1) SELECT * FROM gone",
        "EXPLAIN ANALYZE DELETE FROM teas",
        "SELECT wipe()",
        "SELECT set_config('transaction_read_only', 'off', true), wipe()",
        "DO $$ BEGIN DELETE FROM teas; END $$",
        f"COPY teas TO '{out}'",
        f"SELECT LO_EXPORT(lo_from_bytea(0, 'x'), '{out}')",
        "SELECT pg_catalog.\"pg_read_file\"('PG_VERSION')",
        "SELECT U&\"pg_read_fil\\0065\"('PG_VERSION')",
        "SELECT query_to_xml('SELECT pg_read' || '_file(''PG_VERSION'')', true, true, '')",
    ):
        assert run(query).status == "failed", query
    assert teas() == TEAS and not out.exists()
    assert "Seq Scan" in run("EXPLAIN SELECT * FROM teas").text
    assert run("SELECT random() < 2 AS a, 1.10 AS b").text == '[{"a":true,"b":1.10}]'


def test_an_infinite_number_is_still_json(lite):
    assert run("SELECT -9e999 AS a").text == '[{"a":"-Infinity"}]'


def test_a_model_is_told_of_a_cut_and_a_step_fails(mark, model):
    endless = f"{COUNTING} SELECT i FROM n"
    flow = agent_flow("sql", connection="shop", max_rows=2)
    (told,) = results_of(model, flow, call("t", query=endless))
    assert told.startswith('[{"i":1},\n{"i":2}]\n[Cut after 2 rows.')
    assert "over 200 rows" in run(endless).error
    text = "hex(zeroblob({} / 2))" if mark == "?" else "repeat('0', {})"
    large, huge = (f"SELECT {text.format(size)} AS a" for size in (1_000_000, 12_000_000))
    assert "95,000 characters" in results_of(model, flow, call("t", query=large))[0]
    assert run(large).text == f'[{{"a":"{"0" * 1_000_000}"}}]'
    assert "10,000,000 characters" in run(huge).error
    assert "share a name" in run("SELECT 1 AS a, 2 AS a").error


def test_sqlite_memory_is_bounded(lite):
    assert "too big" in run("SELECT zeroblob(900000000)").error
    assert (
        "256 MB"
        in run("SELECT " + ", ".join(f"zeroblob(19000000) || {n}" for n in range(30))).error
    )


def test_time_is_bounded_and_the_change_is_undone(mark):
    slow = f"UPDATE teas SET name = ({COUNTING} SELECT max(i) FROM n WHERE id = 2 OR i = 1)"
    assert "stopped after 0.3 seconds" in change(slow, timeout=0.3).error
    assert teas() == TEAS


async def stop_once(running):
    started = step_flow("sql", connection="shop").start(f"{COUNTING} SELECT max(i) FROM n")
    await asyncio.to_thread(eventually, running)
    started.stop()
    assert (await started).status == "stopped"
    await asyncio.to_thread(eventually, lambda: not running())


async def test_stop_ends_a_sqlite_query(lite):
    def running():
        with suppress(psutil.Error):
            return any(
                "sqlite_worker" in str(each.cmdline()) for each in psutil.Process().children()
            )

    await stop_once(running)


async def test_stop_ends_a_postgres_query(server):
    query = "SELECT 1 FROM pg_stat_activity WHERE query LIKE '%max(i) FROM n' || chr(10) || ')%'"
    await stop_once(lambda: server.execute(query).fetchall())


@pytest.mark.parametrize(
    "password", ["wrong-secret", "a@secret", "a/secret", "a%zzsecret", "secret"]
)
def test_the_password_never_shows(postgres, password):
    save_credential("shop", postgres.url().replace(PASSWORD, password))
    result = run("SELECT 1")
    assert result.status in ("failed", "refused") and "secret" not in result.error


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        (None, "plait credentials set shop"),
        ("mysql://me:secret@localhost/shop", "is not a SQLite or PostgreSQL URL"),
        ("sqlite:///missing.db", "There is no database file"),
        ("postgresql://localhost/shop", ".[postgres]"),
    ],
)
def test_what_is_missing_refuses_the_run(monkeypatch, url, cause):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    if url:
        save_credential("shop", url)
    result = run("SELECT 1")
    assert result.status == "refused" and cause in result.error and "secret" not in result.error


def test_a_step_takes_text_as_other_nodes_write_it(mark):
    assert run("Assam\r\n", query=f"SELECT id FROM teas WHERE name = {mark}").text == '[{"id":1}]'
    assert json.loads(run("```sql\nSELECT * FROM teas;\n```\n").text) == TEAS
    lines = run("a\nb\n", query=f"SELECT CAST({mark} AS text) AS t")
    assert json.loads(lines.text) == [{"t": "a\nb\n"}]


def test_a_kept_test_and_a_replay_need_no_database(mark, model, write, home):
    flow = write(f"""
        plait: 1
        nodes:
          ask: {{type: input, message: Assam}}
          find: {{type: sql, connection: shop, query: "SELECT id FROM teas WHERE name = {mark}"}}
          db: {{type: sql, connection: shop}}
          clerk: {{type: agent, tools: [db]}}
        wires: [ask -> find -> clerk]
    """)
    model.script(call("db", query="SELECT count(*) AS n FROM teas"), "One of two.")
    done = plait.load(flow).run()
    assert json.loads(done.nodes["find"].text) == [{"id": 1}]
    (home / "credentials.json").unlink()
    keep(done.run, Path("shop.test.yaml"))
    assert play(Path("shop.test.yaml")).faults == []
    assert plait.find_run(done.run).replay().text == "One of two."
