from types import SimpleNamespace

import pandas as pd
import pytest

import polylib

RECIPES = {
    "lone": '[rank]\nproperty = "bandgap"\nbest = "lowest"',
    "impossible": """
        description = "<img src=x onerror=alert(1)>"
        curves = [1e2, 1e6, 1e15]
        require = [
            {property = "bandgap", min = 40},
            {property = "eps_ionic", max = 1},
            {property = "eps", frequency = "1 MHz", min = 2, max = 9},
        ]
        rank = {property = "eps", frequency = "100 Hz", best = "highest"}
    """,
}


@pytest.fixture(scope="session")
def three_runs(engine, tmp_path_factory):
    """One store with a run for each of three recipes, over a pool whose own text is unkind."""
    folder = tmp_path_factory.mktemp("three-runs")
    chains = polylib.enumerate_chains(5)["smiles"][::4].tolist()
    note = '=HYPERLINK("x")</td><script>document.title="broken"</script>'
    pool = pd.DataFrame({"smiles": [*chains, chains[0], "CCO", "<b>bold</b>"], "note": note, "Rank": "mine"})
    pool.to_csv(folder / "pool.csv", index=False)
    for name, recipe in RECIPES.items():
        (folder / f"{name}.toml").write_text(recipe)
    recipes = {name: folder / f"{name}.toml" for name in RECIPES} | {"default": "high-k-wide-gap"}
    runs = {
        name: polylib.screen(folder / "pool.csv", recipe, store=folder / "store").run
        for name, recipe in recipes.items()
    }
    return SimpleNamespace(store=folder / "store", pool=folder / "pool.csv", runs=runs, note=note)
