"""A series of copolymers is nominated once, at its best composition."""

import pandas as pd
import pytest

import polylib
from polylib.deployments.summary import summary

STYRENE, NITRILE, ACRYLATE = "*CC(*)c1ccccc1", "*CC(*)C#N", "*CC(*)C(=O)OCCCC"
SERIES = {
    "SA": (STYRENE, ACRYLATE, ""),
    "NA": (NITRILE, ACRYLATE, ""),
    "blocks": (STYRENE, ACRYLATE, "|block"),
}
POOL = pd.DataFrame(
    [
        (f"{first}.{second}|{tenths / 10:g}|{1 - tenths / 10:.1f}{sequence}", name)
        for name, (first, second, sequence) in SERIES.items()
        for tenths in range(1, 10)
    ]
    + [(STYRENE, "PS"), (ACRYLATE, "PBA")],
    columns=["smiles", "series"],
)
RECIPE = """
rank = {property = "tg", best = "lowest"}
require = [{property = "tg", min = %d}, {property = "sa_score", max = 9}, {route = "any"}]
nominate = {allow_training = true, allow_out_of_domain = true}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("series")
    POOL.to_csv(folder / "pool.csv", index=False)
    (folder / "soft.toml").write_text(RECIPE % 280)
    return folder


@pytest.fixture(scope="module")
def result(engine, folder):
    return polylib.screen(folder / "pool.csv", folder / "soft.toml", store=folder / "store")


def test_the_best_of_each_series_is_nominated_with_its_range(result):
    candidates = result.sql("FROM candidates JOIN inputs USING (polymer_id)")
    assert len(candidates) == len(POOL)
    meeting = candidates.query("tg >= 280")
    best = meeting.sort_values(["tg", "polymer_id"]).drop_duplicates("series")
    assert result.nominations.polymer_id.tolist() == best.polymer_id.tolist()
    assert set(candidates.query("nominated").polymer_id) == set(best.polymer_id)
    assert result.run.counts["nominated"] == result.thresholds.nominated[0] == 4
    assert result.run.counts["other_compositions"] == len(meeting) - 4 > 0
    assert result.worth_measuring.empty
    own = meeting.query("series == 'SA'")
    fractions = own.psmiles.str.split("|", expand=True)[[1, 2]].astype(float)
    (nomination,) = result.nominations[result.nominations.polymer_id.isin(own.polymer_id)].itertuples()
    assert nomination.compositions == len(own)
    assert nomination.composition_range == ", ".join(
        f"{min(f):g} to {max(f):g}" for _, f in fractions.items()
    )


def test_every_page_shows_the_range_and_suggest_takes_one_of_each(result, folder, cli):
    picks = polylib.suggest(10, store=result.store)
    assert sorted(picks.series) == sorted(SERIES)
    assert picks.route_monomers.str.contains("butyl acrylate").all()
    page = polylib.report(folder / "report.html", run=result.run.run_id, store=result.store).read_text()
    (folder / "soft.toml").write_text(RECIPE % 320)
    printed = cli(
        "screen", folder / "pool.csv", "--recipe", folder / "soft.toml", "--store", result.store
    ).stdout
    for text in (page, printed, summary(result.store, result.run, [])):
        assert "compositions that meet the recipe" in text
    assert "each series is nominated once" in printed
    reasons = polylib.sql("FROM changes WHERE change = 'entered'", store=result.store).reason
    assert set(reasons) == {"changed recipe: another composition of its series was better"}
