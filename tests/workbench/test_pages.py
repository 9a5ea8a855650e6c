"""What the pages do with files, recipes and jobs, without a browser."""

import html
import io
import signal
import socket
import time
import tomllib
from dataclasses import replace

import httpx
import pandas as pd
import pytest
from harness import POLYSCREEN, chains, started, wait_until
from hypothesis import given, settings
from hypothesis import strategies as st
from starlette.datastructures import FormData

import polylib
from polylib.api.properties import card_finder
from polylib.plots.naming import counted
from polylib.screening.reading import read_recipe
from polylib.screening.recipe import BUILTIN_RECIPES
from polylib.storage.store import Store
from polylib.tasks.engine.channel import socket_path
from polylib.tasks.engine.handover import connect, spread_on_engine
from polylib.workbench.background import Jobs
from polylib.workbench.recipe_form import BOUND_KEYS, RANK_KEYS, RecipeForm
from polylib.workbench.workspace import Workspace

RANKED = {"rank_property": "tg", "rank_temperature": "", "rank_frequency": "", "rank_best": "highest"}
REQUIREMENTS = [
    {"property": "tg", "min": "150 °C", "max": 700},
    {"property": "eps", "frequency": 1e9, "max": [3.5]},
    {"property": "eps", "frequency": "60 Hz", "temperature": "50 °C", "min": 2},
    {"property": "price", "max": 5},
    {"contains": ["imide", "[F,Cl;X1]"]},
    {"similar_to": "Kapton", "min": 0.25},
    {"route": "catalogue"},
]


def drop(client, kind, name, content):
    return client.post("/files", data={"kind": kind}, files={"file": (name, content)})


def ended(client, answer):
    """The text of a job's page, once it has ended."""
    wait_until(lambda: 'id="live"' not in client.get(answer.url).text)
    return html.unescape(client.get(answer.url).text)


def through_the_form(document):
    form = RecipeForm.of_document(document)
    fields = [("description", form.description), ("route", form.route), ("rest", form.rest)]
    fields += [(switch, "true") for switch in form.switches]
    for prefix, keys, rows in (
        ("rank", RANK_KEYS, [form.rank]),
        ("bound", BOUND_KEYS, [*form.bounds, {}]),
        ("filter", ("kind", "subject", "min"), [*form.filters, {"kind": "contains"}]),
    ):
        fields += [(f"{prefix}_{key}", row.get(key, "")) for row in rows for key in keys]
    return RecipeForm.of_fields(FormData(fields)).document()


@pytest.fixture(scope="module")
def meaning(served):
    card_of = card_finder(served.store)

    def meaning(document):
        recipe = read_recipe(document, card_of, str)
        return replace(recipe, facts=frozenset(recipe.facts), filters=frozenset(recipe.filters))

    return meaning


@pytest.mark.parametrize("name", BUILTIN_RECIPES)
def test_a_built_in_recipe_comes_through_the_form_unchanged(meaning, name):
    document = tomllib.loads(BUILTIN_RECIPES[name].read_text())
    assert meaning(through_the_form(document)) == meaning(document)


@settings(max_examples=25)
@given(st.lists(st.sampled_from(REQUIREMENTS), unique_by=id), st.booleans())
def test_any_recipe_comes_through_the_form_unchanged(meaning, require, confident):
    rank = {"property": "bandgap", "best": "Lowest"}
    document = {"require": require, "Rank": rank, "nominate": {"confident": confident}}
    assert meaning(through_the_form(document)) == meaning(document)


def test_a_faulty_recipe_comes_back_as_typed_and_no_other_is_replaced(client, served):
    bound = dict.fromkeys((f"bound_{key}" for key in BOUND_KEYS), "")
    slip = bound | {"bound_property": "bandgpa", "bound_min": "4 eV"}
    answer = client.post("/recipes", data={"name": "mine", **RANKED, **slip})
    assert "Did you mean bandgap?" in answer.text and 'value="4 eV"' in answer.text
    assert client.post("/recipes", data={"name": "mine", **RANKED}).is_success
    for name in ("Mine", "low-k"):
        assert "another name" in client.post("/recipes", data={"name": name, **RANKED}).text
    client.post("/recipes", data={"name": "mine", "replaces": "mine", **RANKED, "rank_best": "lowest"})
    assert Workspace(served.store).recipe_document("mine") == {"rank": {"property": "tg", "best": "lowest"}}


def test_a_workbook_offers_its_sheets(client):
    with pd.ExcelWriter(book := io.BytesIO()) as writer:
        for sheet, units in {"Old": ["*CC*"], "New": ["*CCO*", "*CCS*"]}.items():
            pd.DataFrame({"smiles": units}).to_excel(writer, sheet_name=sheet, index=False)
    asked = drop(client, "pool", "book.xlsx", book.getvalue())
    assert "Several sheets of book.xlsx" in asked.text and '<option value="New"' in asked.text
    assert "2 distinct polymers" in client.get(asked.url.copy_add_param("sheet", "New")).text


def test_a_failed_screen_says_why_and_keeps_its_file_and_form(client):
    file = drop(client, "pool", "kept.csv", b"smiles\n*CC*\n").url.params["file"]
    text = ended(client, client.post("/screen", data={"file": file, "column": "unit", "recipe": "low-k"}))
    assert "kept.csv has no column 'unit'" in text and f"/screen?file={file}&column=unit&recipe=low-k" in text
    assert "kept.csv" in client.get("/files/pool").text and "failed" in client.get("/").text


def test_a_failed_job_says_so_and_sets_the_names_of_options_as_code(client):
    text = ended(client, client.post("/design", data={"budget": "1e5", "comonomers": "9"}))
    assert "<b>It failed.</b> <code>comonomers</code> is a whole number" in text
    assert "budget=100000" in text
    assert "no such page" in client.get("/nowhere").text
    assert "<i>" not in client.get("/runs/`<i>`").text


def test_a_fault_of_ours_is_not_shown_as_the_users_mistake(store):
    job = Jobs(Workspace(Store(store))).start("Faulty", "/form", lambda: {}["key"])
    wait_until(lambda: job.state == "failed", pause=0.02)
    assert "fault of polyscreen" in job.problem


def test_a_stock_list_is_read_and_designed_from(client, served):
    read = drop(client, "stock", "stock.csv", b"smiles\nOCCO\nOCCCCO\nOC(=O)CCCCC(=O)O\nCCCCCC\n")
    assert "3 usable monomers</b>, and 1 rejected" in read.text
    fields = {"file": read.url.params["file"], "budget": "", "comonomers": "1"}
    assert "The run is finished" in ended(client, client.post("/design", data=fields))
    whole = polylib.enumerate_monomers(["OCCO", "OCCCCO", "OC(=O)CCCCC(=O)O"], comonomers=1)
    assert polylib.list_runs(store=served.store)["polymers"].iloc[-1] == len(whole)


def test_a_mistyped_label_leads_the_doubtful_rows_with_its_conditions(client):
    table = pd.DataFrame([(unit, kelvin) for unit in chains()[:16] for kelvin in (300, 400)])
    table.columns = ["smiles", "T (K)"]
    table["k"] = 3 + table["smiles"].str.count("O") / 10 + table["T (K)"] / 200
    table.loc[5, "k"] += 1
    file = drop(client, "measurements", "k.csv", table.to_csv(index=False).encode()).url.params["file"]
    fields = {"file": file, "target": "k", "condition": ["T (K)"], "keep_all": "true", "minimum": ""}
    first = ended(client, client.post("/train", data=fields)).partition("Doubtful rows")[2].split("<tr>")[2]
    assert "Rows 6, 7" in first and "°C" in first and f"{table.loc[5, 'k']:.2f}" in first


def test_any_two_runs_are_compared(client, served):
    best = polylib.sql("FROM nominations", run=served.run.run_id, store=served.store)["psmiles"]
    later = polylib.screen(best[:1].tolist(), store=served.store).run
    text = client.get(f"/runs/{later.run_id}", params={"since": served.run.run_id}).text
    assert "0 polymers entered" in text and f"{counted(len(best) - 1, 'polymer')} left" in text
    assert "no longer in the pool" in text


def test_a_job_is_started_once_can_be_cancelled_and_is_known_after_a_restart(engine, store):
    def work():
        return spread_on_engine("Sleeping")(time.sleep, [(0.1,)] * 500)

    jobs = Jobs(Workspace(Store(store)))
    job = jobs.start("Sleep", "/form", work)
    assert jobs.start("Sleep", "/form", work) is job
    wait_until(lambda: job.steps, pause=0.02)
    assert Jobs(Workspace(Store(store))).find(job.id).state == "interrupted"
    jobs.cancel(job.id)
    wait_until(lambda: Jobs(Workspace(Store(store))).find(job.id).state == "cancelled", pause=0.02)
    assert job.steps["Sleeping"][0] < 500


def test_a_port_that_is_taken_is_a_clear_error(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use" in cli("serve", "--port", taken.getsockname()[1], code=1).stderr


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_the_command_listens_on_loopback_and_leaves_no_process(tmp_path, store, stop):
    with started([*POLYSCREEN, "serve", "--workers", 1], tmp_path) as server:
        server.until(lambda: "Ctrl-C" in server.output)
        (address,) = (word for word in server.output.split() if word.startswith("http://"))
        assert "no run yet" in httpx.get(address, trust_env=False, timeout=60).text
        assert server.listening() == {"127.0.0.1"} and not store.exists()
        with connect(Store(store), 1, None):
            server.send_signal(stop)
            assert server.wait(60) == (0 if stop == signal.SIGTERM else -stop)
        wait_until(lambda: not server.family(), seconds=30)
    assert connect(Store(store), None, None) is None and "Traceback" not in server.output
    socket_path(Store(store)).unlink(missing_ok=True)
