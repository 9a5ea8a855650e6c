import io
import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import polylib
from polylib.deployments.summary import summary
from polylib.storage.runs import Run
from polylib.storage.store import Store

POOL = """name,unit,price,lot
urea,*NC(=O)NC(=O)NC(=O)*,12.5,007
'); DROP TABLE x; --,*OC(=O)NC(=O)NC(=O)*,3,008
again,*C(=O)NC(=O)OC(=O)N*,4,009
ladder,*O[Si](*)(C)O[Si](*)(C)O*,1,010
pvdf,*CC(*)(F)F,2,011
blank,,5,012
"""


@pytest.fixture(scope="module")
def demo(engine, tmp_path_factory):
    return polylib.screen(store=tmp_path_factory.mktemp("demo"))


def test_the_default_pool_is_screened_by_the_first_papers_rule(demo):
    candidates = demo.sql("FROM candidates")
    assert len(candidates) == candidates.polymer_id.nunique() == 12_754
    assert candidates.in_training.sum() == 284 + 7  # of the four-block set, and of Khazana alone
    eligible = candidates[candidates.in_domain & ~candidates.in_training & candidates.unstable_links.isna()]
    expected = eligible[eligible.bandgap >= 4].sort_values(["eps_dft", "polymer_id"], ascending=[False, True])
    assert demo.nominations.polymer_id.tolist() == expected.polymer_id.tolist()
    assert demo.nominations["rank"].tolist() == list(range(1, len(expected) + 1))
    assert demo.thresholds[["threshold", "nominated", "confident"]].to_numpy().tolist() == [
        [gap, (eligible.bandgap >= gap).sum(), (eligible.bandgap_lower >= gap).sum()]
        for gap in (3, 3.5, 4, 4.5, 5)
    ]
    ordered = eligible.sort_values("eps_dft", ascending=False)
    assert set(candidates[candidates.pareto].polymer_id) == set(
        ordered[ordered.bandgap == ordered.bandgap.cummax()].polymer_id
    )


def test_stored_predictions_are_those_of_predict(demo):
    stored = demo.sql(
        "FROM predictions JOIN polymers USING (polymer_id) WHERE polymer_id < '01' ORDER BY 1, 2"
    )
    direct = polylib.predict(stored.psmiles.unique(), sorted(set(stored.property))).drop(
        columns=["input", "reason"]
    )
    pd.testing.assert_frame_equal(stored[direct.columns], direct, rtol=1e-4, atol=1e-4)


def test_every_row_is_accounted_for_with_its_own_columns(engine, cli, tmp_path):
    (pool := tmp_path / "it's a [pool].csv").write_text(POOL)
    store = tmp_path / "year=2027" / "it's [a] store*"
    printed = cli("screen", pool, pool, "--store", store).stdout
    assert "6 rows, 2 rejected, 3 distinct polymers" in printed
    inputs = polylib.sql("SELECT row, name, price, lot, polymer_id FROM inputs WHERE price < 10", store=store)
    assert inputs.iloc[0, :4].tolist() == [3, "'); DROP TABLE x; --", 3, "008"]
    assert inputs.polymer_id[0] == inputs.polymer_id[1]
    rejects = polylib.sql("FROM rejects", store=store)
    assert rejects[["file", "row", "name"]].to_numpy().tolist() == [
        [str(pool), 5, "ladder"],
        [str(pool), 7, "blank"],
    ]
    assert "ladder" in rejects.reason[0]
    assert "*OC(=O)NC(=O)NC(=O)*" in cli(*shlex.split(printed.splitlines()[-2])[1:]).stdout


def test_a_recipe_can_admit_training_polymers_and_demand_confidence(engine, tmp_path):
    rule = '[rank]\nproperty = "bandgap"\nbest = "lowest"\n'
    rule += '[[require]]\nproperty = "bandgap"\nmin = {}\n[nominate]\n{}'
    gap = polylib.predict("*CC*", "bandgap").iloc[0]
    counts = []
    for switches in ("", "allow_training = true", "allow_training = true\nconfident = true"):
        (tmp_path / "r.toml").write_text(rule.format((gap.lower + gap.value) / 2, switches))
        counts.append(len(polylib.screen(["*CC*"], tmp_path / "r.toml").nominations))
    assert counts == [0, 1, 0]
    assert polylib.list_runs().nominated.tolist() == counts
    assert polylib.sql("FROM nominations", run=polylib.list_runs().run_id[1]).psmiles.tolist() == ["*C*"]


def test_a_pool_without_a_polymer_fails_and_leaves_no_run(engine, cli, tmp_path):
    (tmp_path / "ladders.smi").write_text("*C(*)C*\n*C(*)C(*)*\n")
    assert "ladder" in cli("screen", tmp_path / "ladders.smi", code=1).stderr
    assert polylib.list_runs().empty


@pytest.mark.parametrize(
    "statement",
    [
        "COPY (SELECT 1) TO '{}'",
        "SELECT 1; COPY (SELECT 1) TO '{}'",
        "EXPLAIN ANALYZE COPY (SELECT 1) TO '{}'",
        "WITH written AS (COPY (SELECT 1) TO '{}') SELECT 1",
        "WITH written AS (/* é */ CoPy (PIVOT models ON name) TO '{}') SELECT 1",
        "FROM enable_logging(storage = 'file', storage_path = '{}')",
        "FROM json_execute_serialized_sql(json_serialize_sql('WITH w AS (COPY (FROM t) TO ''{}'') FROM w'))",
        "COPY (PIVOT models ON name) TO '{}'",
        "PIVOT models ON name; COPY (SELECT 1) TO '{}'",
        "CREATE TABLE made AS PIVOT models ON name",
        "ATTACH '{}'",
        "INSTALL httpfs",
        "",
    ],
)
def test_sql_cannot_write(tmp_path, statement):
    with pytest.raises(polylib.PolyscreenError, match="cannot change the store"):
        polylib.sql(statement.format(tmp_path / "written"))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("form", ["{}", "{}; -- é;", "WITH wide AS ({}) FROM wide"])
def test_pivot_is_a_query(form):
    rows = "VALUES ('é;', 1), ('copy to', 2), ('copy to', 3)"
    pivot = f"PIVOT (FROM ({rows}) t(kind, copy)) ON kind USING max(copy)"
    assert polylib.sql(form.format(pivot)).to_dict("records") == [{"copy to": 3, "é;": 1}]


def test_a_known_tg_does_not_hide_a_polymer_that_is_ranked_by_permittivity(engine):
    folder = Path(__file__).parent
    result = polylib.screen(folder / "polyimides.csv", folder / "low-k-10ghz.toml")
    matches = result.sql("FROM candidates WHERE meets AND in_domain")
    known = result.sql("FROM predictions WHERE in_training")
    assert matches.polymer_id.isin(known.query("property == 'tg'").polymer_id).sum() > 10
    unknown = set(matches.polymer_id) - set(known.query("property == 'eps'").polymer_id)
    assert set(result.nominations.polymer_id) == unknown
    assert result.thresholds.nominated.tolist() == [len(unknown)]
    assert result.nominations.pareto[0]
    assert polylib.suggest(10).polymer_id.isin(known.polymer_id).any()


def test_the_known_polymers_that_would_have_led_are_named_everywhere(engine, cli, tmp_path):
    (pool := tmp_path / "pool.smi").write_text("*CC*\n*CCCCCCCCCCCCCCCC(=O)NC(=O)N*\n")
    (recipe := tmp_path / "gap.toml").write_text('rank = {property = "bandgap", best = "highest"}')
    table = cli("screen", pool, "--recipe", recipe).stdout
    beside_csv = cli("screen", pool, "--recipe", recipe, "--format", "csv").stderr
    run = Run.load(Store(), polylib.list_runs().run_id[1])
    line = f"Rank 1, predicted bandgap {polylib.predict('*CC*', 'bandgap').value[0]:.4g}: *C*"
    assert all(line in text for text in (table, beside_csv, summary(Store(), run, [])))
    page = polylib.report(tmp_path / "report.html").read_text()
    assert ">*C*<" in page.partition('<section id="known">')[2].partition("</section>")[0]


def test_every_view_answers_before_the_first_run(store):
    views = "runs polymers inputs rejects features predictions candidates nominations thresholds"
    for view in [*views.split(), "worth_measuring", "objections"]:
        assert polylib.sql(f"FROM {view}").empty
    assert not store.exists()


def test_formats_carry_the_same_data(cli):
    query = "SELECT 'a,\"b\"' || chr(10) AS text, 4.1::FLOAT AS number, "
    query += "NULL AS nothing, sum(2) AS total, [1] AS list"
    assert json.loads(cli("sql", query, "--format", "json").stdout) == [
        {"text": 'a,"b"\n', "number": 4.1, "nothing": None, "total": 2, "list": [1]}
    ]
    read = pd.read_csv(io.StringIO(cli("sql", query, "--format", "csv").stdout))
    assert read.drop(columns="nothing").iloc[0].tolist() == ['a,"b"\n', 4.1, 2, "[1]"]
    assert json.loads(cli("sql", "SELECT 1 WHERE false", "--format", "json").stdout) == []


def test_a_folder_with_its_own_models_is_not_taken_for_a_store(engine, cli, tmp_path):
    (tmp_path / "models").mkdir()
    assert "is not a store" in cli("screen", "--store", tmp_path, code=1).stderr


@pytest.mark.parametrize(
    "arguments", [["--help"], ["sql", "FROM runs"], ["identify", "-"], ["predict", "*CC*"]]
)
def test_small_commands_load_neither_prefect_nor_dask(arguments):
    script = (
        "import sys; from polylib.cli.main import main; main(sys.argv[1:], standalone_mode=False); "
        "print(sorted({'prefect', 'dask', 'distributed', 'sklearn'} & set(sys.modules)))"
    )
    result = subprocess.run(
        [sys.executable, "-c", script, *arguments], input="*CC*\n", capture_output=True, text=True, check=True
    )
    assert result.stdout.endswith("[]\n")


def test_predict_holds_every_blas_to_one_thread_even_in_a_new_interpreter():
    script = (
        "from polylib.api.predict import prediction_batches; from threadpoolctl import threadpool_info; "
        "next(batches := prediction_batches('*C=Cc1ccc(cc1)*', (), (), None, False, None, None, (), None)); "
        "print({library['num_threads'] for library in threadpool_info()})"
    )
    threaded = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
    assert subprocess.check_output([sys.executable, "-c", script], env=threaded, text=True) == "{1}\n"


def test_names_and_monomers_are_pools(engine, tmp_path):
    def polymers(pool, **options):
        return set(polylib.screen(pool, **options).sql("SELECT polymer_id FROM candidates")["polymer_id"])

    names = ["PS", "PA 6.6", "PMDA/ODA"]
    assert polymers(names) == set(polylib.identify(names)["polymer_id"])
    (tmp_path / "a.csv").write_text("monomer\nnorbornene\nstyrene\n")
    assert polymers(tmp_path / "a.csv") == set(polylib.identify("PS")["polymer_id"])
    # The same file is read again for another reaction.
    assert polymers(tmp_path / "a.csv", reaction="romp") == set(
        polylib.identify("*C=CC1CCC(*)C1")["polymer_id"]
    )
