import html
import re

import pandas as pd
import pytest

import polylib
from polylib.plots.naming import amount

ANY = {"allow_training": True, "allow_out_of_domain": True}
BY_TG = {"rank": {"property": "tg", "best": "highest"}}
# Counts what a reader could not see, with everything but the drawings unfolded.
LAYOUT = """() => {
  const all = selector => [...document.querySelectorAll(selector)];
  for (const one of all("details:not(.drawing)")) one.open = true;
  return {
    overflow: document.documentElement.scrollWidth - innerWidth,
    hidden: all("dd, td, svg text").filter(one => one.getBoundingClientRect().right > innerWidth).length,
    tiny: all("svg text, dd b").filter(one => one.getBoundingClientRect().height < 11).length,
    broken: all("img").filter(one => !one.naturalWidth).length,
  };
}"""


@pytest.fixture
def tab(chromium, tmp_path):
    """Chromium at a phone's width, with `show(page)`. A failed script or any other request fails."""
    file, faults = tmp_path / "page.html", []
    with chromium.new_page(viewport={"width": 390, "height": 800}) as tab:
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on(
            "request", lambda sent: sent.url.startswith(("data:", file.as_uri())) or faults.append(sent.url)
        )
        tab.show = lambda page: file.write_text(page, "utf-8") and tab.goto(file.as_uri())
        yield tab
    assert not faults


def words(page, section=None):
    """The text of a section, or else of the opening."""
    start, end = (f'<section id="{section}"', "</section>") if section else ('<div class="opening', "</div>")
    part = page.partition(start)[2].partition(end)[0].partition(">")[2]
    return " ".join(html.unescape(re.sub(r"(?s)<pre>.*?</pre>|<[^>]*>", "", part)).split())


@pytest.fixture(scope="module")
def pages(three_runs):
    return {
        name: polylib.report(
            three_runs.pool.with_name(f"{name}.html"), run=run.run_id, store=three_runs.store
        ).read_text("utf-8")
        for name, run in three_runs.runs.items()
    }


@pytest.mark.parametrize(
    ("recipe", "sections"),
    [
        ("default", "shortlist funnel landscape sweep rejects models"),
        ("lone", "shortlist funnel landscape rejects models"),
        ("impossible", "diagnosis shortlist funnel landscape sweep curves rejects models"),
    ],
)
def test_a_page_has_the_sections_that_its_recipe_calls_for(pages, three_runs, recipe, sections):
    page, run = pages[recipe], three_runs.runs[recipe]
    assert re.findall(r'<section id="(?!known|worth)(\w+)"', page) == sections.split()
    assert ("Nearest misses" in page) == (recipe == "impossible")
    assert all(model_id in page for model_id in run.models.values())
    funnel = dict(re.findall(r"<li><span>([^<]*)</span><b>(\d+)", page))
    assert (
        int(funnel["Rows read"]) == int(funnel["Linear polymers"]) + 2 == int(funnel["Distinct polymers"]) + 3
    )
    assert int(funnel["Nominated"]) == run.counts["nominated"]
    assert "count once. This step removes 1." in words(page, "funnel")


def test_a_page_refers_to_nothing_outside_and_shows_text_as_text(pages):
    for page in pages.values():
        assert all(link.startswith(("data:", "#")) for link in re.findall(r'(?:src|href)="([^"]*)', page))
        assert page.count("<script") == 1
        assert "<b>bold" not in page and "&lt;b&gt;bold" in page
        assert "<img src=x" not in page


def test_the_sql_on_the_page_runs_and_the_landscape_leaves_nobody_out(pages, three_runs):
    run = three_runs.runs["impossible"]
    queries = map(html.unescape, re.findall(r"(?s)<pre>(.*?)</pre>", pages["impossible"]))
    tables = [polylib.sql(query, run=run.run_id, store=three_runs.store) for query in queries]
    assert [table["polymers"].sum() for table in tables if "cell" in table] == [run.counts["polymers"]] * 3
    (curves,) = (table for table in tables if "setting" in table)
    assert curves.groupby("rank")["setting"].agg(list).tolist() == [[1e2, 1e6, 1e15]] * 6


def test_the_opening_says_which_why_and_how_sure(pages, three_runs):
    run = three_runs.runs["default"]
    listed = polylib.sql("FROM nominations LIMIT 100", run=run.run_id, store=three_runs.store)
    leader, opening = listed.iloc[0], words(pages["default"])
    held = listed["eps_dft"][1:].between(leader["eps_dft_lower"], leader["eps_dft_upper"]).sum()
    assert re.match(r"(Make|Try) #\d+.* first\.", opening)
    assert f"{len(listed)} are nominated for HSE band gap ≥ 4 eV" in opening
    assert f"highest predicted static permittivity: {leader['eps_dft']:#.3g} (95% interval" in opening
    assert "says nothing of its rank" in opening
    assert re.search(rf"holds the predictions of (all )?{held} ", opening)


def test_with_all_out_of_domain_it_gives_the_cause_and_a_next_step_and_no_chance(engine, tmp_path):
    result = polylib.screen([f"*{'C' * carbons}B(F)O*" for carbons in range(1, 6)] + ["*c1ccc([Te]1)*"])
    meeting = result.sql("SELECT count(*) FILTER (meets) AS n FROM candidates")["n"][0]
    page = polylib.report(tmp_path / "report.html").read_text("utf-8")
    assert meeting > 1
    assert f"{meeting} meet HSE band gap ≥ 4 eV. But of those, {meeting} lie outside the models’" in words(
        page
    )
    assert "What to try. Measure some" in words(page)
    assert words(page, "shortlist").count("Chance to meet the bounds unknown out of domain") == 6


def test_with_a_bound_that_none_meets_it_names_that_bound(pages):
    assert re.search(r"None of the \d+ polymers meets HSE band gap ≥ 40 eV", words(pages["impossible"]))


def test_no_own_column_route_or_rejected_row_vanishes(engine, tmp_path):
    pool = pd.DataFrame({"smiles": ["PET", "*C(=O)OCCOC(=O)c1ccc(*)cc1", "nylon 6,6", *["CCO"] * 8]})
    pool = pool.assign(**{f"own {number}": f"text {number}" for number in range(12)})
    pool.loc[:1, ["reaction", "monomer_1", "hazard"]] = [
        ["melt", "lot 1", "dust"],
        ["solution", "lot 2", "fumes"],
    ]
    pool.to_csv(tmp_path / "pool.csv", index=False)
    polylib.screen(tmp_path / "pool.csv", BY_TG | {"nominate": ANY})
    page = polylib.report(tmp_path / "report.html").read_text("utf-8")
    shortlist = words(page, "shortlist")
    assert all(f"own {number}: text {number}" in shortlist for number in range(12))
    assert "hazard: dust" in shortlist and "row 3 · hazard: fumes" in shortlist
    assert "Route 1: melt, from lot 1 Route 2: solution, from lot 2" in shortlist
    assert "adipic acid" in shortlist and "adipoyl chloride" in shortlist
    assert re.findall(r"pool.csv, row (\d+): CCO", words(page, "rejects")) == list(map(str, range(5, 13)))


def test_captions_mention_only_what_is_drawn(pages):
    for page in pages.values():
        for figure in re.findall(r'(?s)<figure class="(?:landscape|curves)">.*?</figure>', page):
            drawn, _, caption = figure.partition("<figcaption>")
            for word, mark in [
                ("dashed", 'class="bound"'),
                ("Pareto", 'stroke="#d55e00"'),
                ("rings", "<circle"),
                ("grey", 'class="unmeasured"'),
            ]:
                assert (word in caption) == (mark in drawn)
    assert "dashed" in pages["default"] and "dashed" not in pages["lone"]


def test_a_design_adds_its_search_and_lists_its_varied_choice_first(engine, tmp_path):
    run = polylib.design(recipe=BY_TG, budget=200).run
    page = polylib.report(tmp_path / "report.html").read_text("utf-8")
    assert run.search.in_words("glass transition temperature") in words(page)
    assert list(map(int, re.findall(r"<h3>#(\d+)", page)[:10])) == sorted(run.search.shortlist[:10])


def test_an_analogue_has_its_change_and_its_difference_from_the_lead(engine, tmp_path):
    best = polylib.design(recipe=BY_TG, leads="PET", budget=40).nominations.iloc[0]
    page = polylib.report(tmp_path / "report.html").read_text("utf-8")
    assert "PET" in words(page, "leads")
    assert best["change"] in words(page) and f"From PET: {best['change']}." in words(page, "shortlist")
    assert f"difference from the lead {amount(best['tg_difference'], '', True)} " in words(page, "shortlist")
    assert "lead_psmiles" not in words(page, "shortlist")


def test_a_store_without_runs_and_a_wrong_suffix_are_refused(cli, three_runs):
    assert "no run yet" in cli("report", code=1).stderr
    assert ".html" in cli("report", "--store", three_runs.store, "-o", three_runs.pool, code=1).stderr


def test_in_a_browser_it_sorts_enlarges_and_fits_a_phone(pages, three_runs, tab):
    tab.show(pages["default"])
    run = three_runs.runs["default"].run_id
    gaps = polylib.sql("SELECT bandgap FROM nominations LIMIT 100", run=run, store=three_runs.store)[
        "bandgap"
    ]

    def shown():
        return tab.eval_on_selector_all(
            "#shortlist dd:nth-of-type(2)", "all => all.map(one => +one.dataset.key)"
        )

    assert shown() == pytest.approx(gaps.tolist())
    tab.select_option("#order", label="HSE band gap (eV), highest first")
    assert shown() == pytest.approx(sorted(gaps, reverse=True))
    tab.select_option("#order", label="Rank")
    assert shown() == pytest.approx(gaps.tolist())
    assert tab.inner_text("#shortlist .more > summary") == f"Show the other {len(gaps) - 10}"
    assert three_runs.note in tab.inner_text("#shortlist") and tab.title() != "broken"

    drawing = tab.locator(".drawing img").first
    width = drawing.bounding_box()["width"]
    tab.locator(".drawing summary").first.press("Enter")
    assert drawing.bounding_box()["width"] > 1.2 * width

    for page in (pages["default"], pages["impossible"], polylib.explain("Kapton", ["tg", "eps"]).page()):
        tab.show(page)
        assert tab.evaluate(LAYOUT) == {"overflow": 0, "hidden": 0, "tiny": 0, "broken": 0}
