"""Filters, the pool's own columns and stability hold alike wherever a run is shown."""

import io
import os

import numpy as np
import pandas as pd
import pytest

import polylib
from polylib.deployments.summary import summary
from polylib.libraries.blocks import BLOCKS
from polylib.screening.synthesis import synthetic_accessibility
from polylib.storage.store import Store

ANYTHING = {"allow_training": True, "allow_out_of_domain": True}
ADMIT_ALL = "nominate = {allow_training = true, allow_out_of_domain = true}\n"
BY_GAP = {"rank": {"property": "bandgap", "best": "highest"}, "nominate": ANYTHING}
NYLON, PET = "*CCCCCC(=O)N*", "*OCCOC(=O)c1ccc(cc1)C(=O)*"
MERIT = {
    "derive": {"merit": "eps_dft * bandgap ** 2", "value": "merit / price"},
    "rank": {"property": "value", "best": "highest"},
    "require": [
        {"property": "bandgap", "min": 4},
        {"property": "merit", "min": 70},
        {"contains": "amide", "lacks": ["[#16]"]},
        {"similar_to": NYLON, "min": 0.1},
        {"property": "price", "max": 60},
        {"property": "sa_score", "max": 3.6},
    ],
    "sweep": {"property": "price", "max": [30, 60, 90]},
}


@pytest.fixture(scope="module")
def filtered(engine, tmp_path_factory):
    pool = polylib.enumerate_chains(6, {name: BLOCKS[name] for name in ("CH2", "NH", "CO", "O", "CS")})
    pool["Price (USD)"] = np.random.default_rng(0).integers(1, 100, len(pool)).astype(float)
    pool.loc[::9, "Price (USD)"] = None
    return polylib.screen(pool, MERIT, store=tmp_path_factory.mktemp("filtered"))


@pytest.fixture(scope="module")
def expected(filtered):
    """The candidates, with each verdict worked out again from SQL's functions and the inputs."""
    table = filtered.sql(
        f"""SELECT candidates.*, "Price (USD)" AS asked,
        matches(psmiles, 'amide') AND NOT matches(psmiles, '[#16]')
        AND similarity_to(psmiles, '{NYLON}') >= 0.1 AS structural
        FROM candidates JOIN inputs USING (polymer_id)"""
    )
    table["easy"] = [
        structural and round(synthetic_accessibility(unit), 2) <= 3.6
        for unit, structural in zip(table.psmiles, table.structural, strict=True)
    ]
    table["passes"] = table.easy & (table.asked <= 60)
    table["bounded"] = (table.bandgap >= 4) & (table.merit >= 70)
    table["eligible"] = table.in_domain & ~table.in_training & table.unstable_links.isna()
    return table


def test_nominations_and_the_sweep(filtered, expected):
    assert expected.merit.to_numpy() == pytest.approx(expected.eps_dft * expected.bandgap**2, rel=1e-5)
    assert expected.value.isna().tolist() == expected.asked.isna().tolist()
    assert expected.meets.tolist() == (expected.passes & expected.bounded).tolist()
    chosen = expected.query("passes and bounded and eligible").sort_values("value", ascending=False)
    assert len(chosen) > 1
    assert len(expected.query("structural and bounded and not easy")) > 0
    assert filtered.nominations.polymer_id.tolist() == chosen.polymer_id.tolist()
    swept = expected.query("easy and bounded and eligible")
    assert filtered.thresholds.nominated.tolist() == [(swept.asked <= most).sum() for most in (30, 60, 90)]
    assert not expected.query("not structural or not asked <= 60").probability.any()
    assert expected.sa_score.notna().mean() < 0.3


def test_the_front_is_of_those_that_pass(expected):
    allowed = expected.query("passes and eligible")
    merits = allowed[["value", "bandgap", "merit"]].to_numpy()
    beaten = [((merits >= own).all(axis=1) & (merits > own).any(axis=1)).any() for own in merits]
    assert set(expected.query("pareto").polymer_id) == set(allowed.polymer_id[~np.array(beaten)])


def test_suggestions_and_what_is_worth_measuring(filtered, expected, cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")  # in a narrow terminal, some figures move to a line below
    allowed = expected.query("passes and not in_training and not unstable")
    assert set(polylib.suggest(12, store=filtered.store).polymer_id) <= set(allowed.polymer_id)
    assert set(filtered.worth_measuring.polymer_id) == set(
        allowed.query("bounded and not in_domain").polymer_id
    )
    assert cli("suggest", "--store", filtered.store).stdout.split()[:4] == [
        "pick",
        "gain",
        "sa_score",
        "merit",
    ]


def test_the_report_and_a_schedules_summary(filtered, expected, tmp_path):
    page = polylib.report(tmp_path / "report.html", store=filtered.store).read_text()
    for words in (
        "contains amide",
        "Price (USD) ≤ 60",
        "merit / price",
        "With no unstable link",
        "N-O bond breaks",
    ):
        assert words in page
    counted = expected.query("in_domain and not in_training and unstable")
    assert filtered.run.counts["unstable"] == len(counted) > 0
    assert "value is merit / price" in summary(filtered.store, filtered.run, [])


def test_unstable_polymers_stay_in_sql_and_a_recipe_can_allow_them(engine):
    pool = ["*CCCOO*", "*CCCCCON*", "*CCCCCCCCCCCCCCCC(=O)N*"]
    strict = polylib.screen(pool, BY_GAP)
    assert len(strict.nominations) == len(polylib.suggest(3)) == 1
    assert strict.run.counts["unstable"] == 2
    assert "peroxide" in strict.sql("FROM candidates WHERE unstable").unstable_links.tolist()
    assert (
        len(polylib.screen(pool, BY_GAP | {"nominate": ANYTHING | {"allow_unstable": True}}).nominations) == 3
    )
    assert "changed recipe: it was unstable (peroxide)" in polylib.sql("FROM changes").reason.tolist()


def test_one_row_must_meet_every_bound_and_a_new_price_is_never_stale(engine, cli, tmp_path):
    recipe, pool = tmp_path / "cheap.toml", tmp_path / "pool.csv"
    recipe.write_text(
        'rank = {property = "price", best = "lowest"}\n'
        'require = [{property = "price", max = 50}, {property = "yield", min = 90},'
        '{property = "tg", min = 1}]\n'
        "nominate = {allow_training = true, allow_out_of_domain = true}"
    )
    rows = "*CC*,10,50,a\n*CCCC*,60,95,b\n"
    rows += "{nylon},45,99,c\n{nylon},{price},91,d\n{nylon},5,10,e\n{pet},ask,99,f\n"

    def shortlist(price, header="smiles,price,yield,lot\n"):
        pool.write_text(header + rows.format(nylon=NYLON, pet=PET, price=price))
        result = cli("screen", pool, "--recipe", recipe, "--output", tmp_path / "out.csv")
        assert "'ask', in row 7" in result.stderr
        return pd.read_csv(tmp_path / "out.csv")[["price", "yield", "lot"]].to_numpy().tolist()

    assert shortlist(40) == [[40, 91, "d"]]
    assert shortlist(70) == [[45, 99, "c"]]
    assert polylib.suggest(1).lot.tolist() == ["c"]
    pool.write_text(f"smiles,yield,price\n{NYLON},99,55\n")
    assert polylib.screen(pool, recipe).nominations.empty
    assert polylib.sql("FROM changes").reason.tolist() == ["price is now 55, above 50"]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"property": "cost", "max": 5}, "no property 'cost'.*has no column 'cost'.*'vendor'"),
        ({"property": "vendor", "max": 5}, "'vendor'.*holds text such as 'Acme'"),
        ({"property": "price", "max": "5 EUR"}, "without a unit"),
        ({"property": "price", "frequency": 5, "max": 5}, "does not depend on frequency"),
        ({"contains": "imid"}, "contains in .*imide"),
        ({"contains": 3}, "must be text"),
        ({"contains": "imide", "min": 2}, "go with property or similar_to"),
        ({"contain": "imide"}, "or one of contains"),
        ({"lacks": "PFAS", "rout": "any"}, "Did you mean route"),
        ({"route": "cheap"}, '"any" or "catalogue"'),
        ({"similar_to": NYLON}, "needs min or max"),
        ({"similar_to": NYLON, "min": 50}, "from 0 to 1"),
        ({"similar_to": "CCO", "min": 0.5}, "Cannot compare"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_stored(entry, message, store):
    pool = pd.DataFrame({"smiles": [NYLON], "price": [3], "vendor": ["Acme"]})
    with pytest.raises(polylib.PolyscreenError, match=message):
        polylib.screen(pool, BY_GAP | {"require": [entry]})
    assert not store.exists()


def test_a_route_can_be_required_and_is_shown_with_its_monomers(engine, cli, tmp_path):
    unsold = "*OCCCCCCCCCCCCCCCCCCCCCOC(=O)c1ccc(cc1)C(=O)*"
    pool = [PET, unsold, "*C(=S)C(=O)C(=S)*"]
    counts = [
        len(polylib.screen(pool, BY_GAP | {"require": [{"route": kind}]}).nominations)
        for kind in ("any", "catalogue")
    ]
    assert counts == [2, 1]
    page = polylib.report(tmp_path / "report.html").read_text()
    assert "ethylene glycol" in page
    assert "poly(ethylene terephthalate)" in page
    assert "terephthal" in polylib.sql("SELECT string_agg(name) FROM catalogue_monomers").iloc[0, 0]
    assert "PET" in polylib.sql("FROM catalogue_polymers").abbreviation.tolist()


def test_the_pools_own_route_comes_first(engine, cli, tmp_path):
    (recipe := tmp_path / "any.toml").write_text(ADMIT_ALL + 'rank = {property = "bandgap", best = "lowest"}')
    (pool := tmp_path / "pool.csv").write_text(
        f"smiles,reaction,monomer_1,monomer_2\n{PET},our melt,OCCO,lot 7\n{NYLON},,,\n"
        "*CC*.*CC(*)C|0.3|0.7,,,\n"
    )
    given = pd.read_csv(io.StringIO(cli("screen", pool, "--recipe", recipe, "--format", "csv").stdout))
    assert given.route_reaction[0] == "our melt"
    assert given.route_monomers[0].startswith("ethylene glycol")
    assert given.route_smiles[0].endswith(".lot 7")
    assert given.route_monomers[1:].notna().all()
    assert "monomer_1" not in given
    assert polylib.report(tmp_path / "report.html").read_text().count("Too large to draw") == 0


def test_an_empty_shortlist_says_why_and_its_advice_works(engine, cli, tmp_path):
    (pool := tmp_path / "pool.smi").write_text(f"{PET}\n{NYLON}\n*CCCOO*\n")
    text = ADMIT_ALL + 'rank = {property = "bandgap", best = "highest"}\n'
    text += 'require = [{property = "bandgap", min = %s}, {lacks = "amide"}]'
    gaps = polylib.predict([PET, "*CCCOO*"], "bandgap").value
    (recipe := tmp_path / "hard.toml").write_text(text % (gaps.sum() / 2))
    printed = " ".join(cli("screen", pool, "--recipe", recipe).stdout.split())
    assert "lacks amide: 2 of 3." in printed
    assert "All requirements: 1, but none is eligible (1 unstable)." in printed
    assert "Set allow_unstable = true in [nominate], which would nominate 1." in printed
    assert "Drop “lacks amide”, which would nominate 1." in printed
    assert "allow_unstable = true" in polylib.report(tmp_path / "report.html").read_text()
    recipe.write_text(text % printed.partition("nearest candidate needs ")[2].split()[0])
    result = polylib.screen(pool, recipe)
    assert len(result.nominations) == 1
    assert "What to try" not in summary(Store(), result.run, [])


def test_the_demo_names_every_monomer_within_a_terminals_width(engine, cli, monkeypatch, tmp_path):
    monkeypatch.setenv("COLUMNS", "80")
    arguments = ["--library", "monomers", "--recipe", "hot-capacitor", "--output", tmp_path / "all.parquet"]
    printed = cli("screen", *arguments).stdout
    assert polylib.list_runs().polymers[0] >= 11_000
    nominated = pd.read_parquet(tmp_path / "all.parquet")
    assert nominated.route_reaction.notna().all()
    assert not nominated.route_monomers.str.contains("=").any()
    table = printed.partition("Shortlist")[2].partition("\n\n")[0]
    assert max(map(len, table.splitlines())) <= 80
    assert all(names in " ".join(table.split()) for names in nominated.route_monomers[:15])
    assert "not both" in cli("screen", "pool.csv", "--library", "blocks", code=1).stderr


def test_a_schedule_checks_the_recipes_columns_against_the_files_that_are_there(tmp_path):
    (pool := tmp_path / "pool.csv").write_text(f"smiles,vendor\n{NYLON},Acme\n")
    os.utime(pool, (0, 0))  # or it would be watched for a while, as still being written
    (recipe := tmp_path / "cheap.toml").write_text(
        'rank = {property = "tg", best = "highest"}\nrequire = [{property = "price", max = 5}]'
    )
    with pytest.raises(polylib.PolyscreenError, match="has no column 'price'"):
        polylib.schedule(pool, every="1d", recipe=recipe)


def test_no_advice_counts_on_a_route_that_was_sought_and_not_found(engine, cli, tmp_path):
    (pool := tmp_path / "pool.smi").write_text("*CC(*)O\n")
    text = 'rank = {property = "bandgap", best = "highest"}\nrequire = [{lacks = "nitro"}, {route = "any"}]'
    (recipe := tmp_path / "routed.toml").write_text(ADMIT_ALL + text)
    advice = cli("screen", pool, "--recipe", recipe).stdout.partition("What to try")[2].partition("\n\n")[0]
    assert "route" in advice
    assert "nitro" not in advice


def test_a_monomer_that_the_catalogue_lacks_has_its_name_from_the_stock(engine, cli, tmp_path):
    stock = pd.DataFrame({"name": ["our diol", "acid"], "smiles": ["OCCC(F)CCO", "OC(=O)CCCCC(=O)O"]})
    polylib.enumerate_monomers(stock, ["polyester"]).to_csv(pool := tmp_path / "pool.csv", index=False)
    (recipe := tmp_path / "any.toml").write_text(ADMIT_ALL + 'rank = {property = "tg", best = "highest"}')
    assert "polyester: adipic acid + our diol" in cli("screen", pool, "--recipe", recipe).stdout
