"""Every request here goes to the server that the fixture started."""

import html
import http.client
import re
import shutil

import httpx
import pytest

import polylib
from polylib.storage.sql.queries import confined_query
from polylib.storage.store import Store
from polylib.workbench import guards
from polylib.workbench.workspace import Workspace


@pytest.fixture
def secret(tmp_path):
    """A table of the machine's that is not in the store."""
    (tmp_path / "secret.csv").write_text("smiles,note\n*CC*,confidential\n")
    return tmp_path / "secret.csv"


def test_only_the_token_or_its_cookie_opens_anything(served, client):
    for path in ("/", "/?token=wrong", "/?token=é", "/static/workbench.js", "/sql.csv?query=SELECT 1"):
        refusal = httpx.get(served.url + path, trust_env=False)
        assert refusal.status_code == 403 and "set-cookie" not in refusal.headers
    opened = httpx.get(served.address, trust_env=False)
    assert "HttpOnly; SameSite=Strict" in opened.headers["set-cookie"]
    assert "default-src 'none'; script-src 'self';" in opened.headers["content-security-policy"]
    assert client.get("/static/workbench.js").is_success
    assert client.get("/docs").status_code == client.get("/static/..%2Fguards.py").status_code == 404


@pytest.mark.parametrize(
    "header",
    [
        {"Host": "example.test"},
        {"Host": "127.0.0.1.example.test"},
        {"Origin": "http://example.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_hosts_and_origins_are_refused_even_with_the_cookie(client, header):
    assert client.get("/", headers=header).status_code == 403
    assert client.post("/files", data={"kind": "pool", "text": "*CC*"}, headers=header).status_code == 403


def test_a_large_body_is_refused_before_it_is_sent(served, client):
    connection = http.client.HTTPConnection(served.url.removeprefix("http://"), timeout=30)
    token = served.address.partition("?")[2]
    connection.request("POST", f"/files?{token}", headers={"Content-Length": guards.MOST_UPLOADED_BYTES + 1})
    assert connection.getresponse().status == 413
    connection.close()
    assert client.post("/recipes", data={"rest": "x" * 1_000_001}).status_code == 413
    assert client.post("/files", content=iter([b"of no stated length"])).status_code == 411


@pytest.mark.parametrize(
    "query",
    [
        "FROM '{secret}'",
        "FROM '{store}/runs/{up}{secret}'",
        "FROM '{store}/notes.csv'",
        "FROM read_text('{secret}')",
        "FROM glob('{secret.parent}/*')",
        "FROM histogram('{secret}', note)",
        "COPY (SELECT 1) TO '{store}/runs/written.csv'",
        "FROM enable_logging(storage = 'file', storage_path = '{store}/runs/written.csv')",
        "FROM system.main.\"Enable_Profiling\" /* , */ (save_location = '{store}/runs/written.json')",
        "FROM query('FROM enable_' || 'logging()')",
        "SET enable_external_access = true",
    ],
)
def test_sql_reads_no_other_file_and_writes_none(served, client, secret, query):
    shutil.copy(secret, served.store.locate("notes.csv"))
    query = query.format(secret=secret, store=served.store, up="../" * 20)
    for path in ("/sql", "/sql.csv"):
        answer = client.get(path, params={"query": query})
        assert answer.status_code == 400 and "confidential" not in answer.text
        assert re.search("SQL reads only|SQL cannot change", answer.text)
    assert not [path for path in served.store.listing("runs") if "written" in path]


def test_sql_is_bounded_in_time_and_rows_and_its_export_holds_no_formula(served, client):
    with pytest.raises(polylib.PolyscreenError, match=r"stopped after 0\.2 s"):
        confined_query(served.store, "SELECT sum(range) FROM range(10000000000000)", None, 1, 0.2)
    endless = {"query": "FROM range(10000000000000)"}
    assert "The first 500 rows" in client.get("/sql", params=endless).text
    assert "more than 100,000 rows" in client.get("/sql.csv", params=endless).text
    assert client.get("/sql.csv", params={"query": "SELECT '=1+1' AS a"}).text == "a\n'=1+1\n"


def test_confined_sql_answers_as_the_command_does_in_a_folder_of_any_name(served, tmp_path):
    store = Store(shutil.copytree(served.store.url, tmp_path / "it's [a] store"))
    for query in (
        "SELECT count(*) FROM candidates JOIN features USING (polymer_id) WHERE matches(psmiles, 'ether')",
        "PIVOT candidates ON in_domain USING count(*) GROUP BY run_id",
        "SELECT 1 AS query, 2 AS summary, count(*) FROM changes",
        "DESCRIBE nominations",
    ):
        expected = polylib.sql(query, run=served.run.run_id, store=store)
        assert confined_query(store, query, served.run.run_id, 500, 100).to_pandas().equals(expected)


def test_no_typed_name_or_text_names_a_file_of_the_machine(served, client, secret):
    workspace, up = Workspace(served.store), "../" * 20
    for name in (f"{up}{secret}", str(secret), "..", "-", "~", "a#b.csv", "é" * 300):
        read = client.post("/files", data={"kind": "pool"}, files={"file": (name, b"*CCO*\n")})
        assert "1 distinct polymer" in read.text
        assert workspace.upload("pool", read.url.params["file"]).path.parents[2] == workspace.folder
    secret.with_suffix(".toml").write_text('description = "confidential"')
    for answer in (
        client.post("/files", data={"kind": "pool", "text": str(secret)}),
        client.get("/screen", params={"file": str(secret.parent)}),
        client.get("/screen", params={"file": read.url.params["file"], "sheet": f"/{up}{secret}"}),
        client.post("/screen", data={"recipe": str(secret.with_suffix(".toml"))}),
        client.get("/recipes/file", params={"recipe": str(secret.with_suffix(""))}),
        client.post("/recipes", data={"name": f"{up}{secret.parent}/x", "rest": RANK}),
    ):
        assert 'role="alert"' in answer.text and "confidential" not in html.unescape(answer.text)
    assert secret.read_text().endswith("confidential\n") and not (secret.parent / "x.toml").exists()


RANK = 'rank = { property = "tg", best = "highest" }'
