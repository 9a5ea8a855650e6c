import tomllib
from urllib.parse import parse_qs, urlsplit

import pandas as pd
from playwright.sync_api import expect

import polylib


def fits_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 800})
    return page.evaluate("document.documentElement.scrollWidth") <= 390


def test_controls_change_the_view_which_survives_a_reload_and_can_be_taken_away(page, served):
    explorer = polylib.explore(served.run.run_id, store=served.store)
    page.goto(f"/explore/{served.run.run_id}")
    count, gap = page.locator("#count b"), page.locator("[name='min.bandgap']")
    expect(count).to_have_text(str(served.run.counts["nominated"]))

    page.locator("[type=range]").first.press("PageDown")
    page.get_by_role("checkbox", name="in training").press("Space")
    lacks = page.get_by_label("Lacks a group").first
    lacks.fill("thiophen(")
    lacks.press("Enter")
    expect(page.locator("#count")).to_contain_text("Did you mean thiophene")
    lacks.fill("thiophene")
    lacks.press("Enter")
    moved = float(gap.input_value())
    view = explorer.view(at_least={"bandgap": moved}, lacks="thiophene", allow_training=True)
    assert moved < 4
    expect(count).to_have_text(str(view.counts["nominated"]))

    page.reload()
    expect(count).to_have_text(str(view.counts["nominated"]))
    expect(page.locator(".candidate code")).to_have_text(view.best(10)["psmiles"].to_pylist())
    expect(page.locator(".candidate .own").first).to_contain_text("<script>alert(1)</script>")
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert (
        pd.read_csv(download.value.path())["polymer_id"].tolist() == view.nominations["polymer_id"].tolist()
    )
    with page.expect_download() as download:
        page.get_by_role("link", name="TOML").click()
    assert tomllib.loads(download.value.path().read_text())["require"] == [
        {"property": "bandgap", "min": moved},
        {"lacks": "thiophene"},
    ]
    assert fits_a_phone(page)

    gap.fill("30")
    expect(page.locator(".opening")).to_contain_text("Nothing is nominated.")
    expect(page.locator(".opening")).to_contain_text("the nearest candidate needs")


def test_a_late_answer_does_not_overwrite_a_newer_one(page, served):
    page.goto(f"/explore/{served.run.run_id}")
    gap, held = page.locator("[name='min.bandgap']"), []
    page.route("**/counts?min.bandgap=2", lambda route: held.append(route))
    with page.expect_request("**/counts?min.bandgap=2"):
        gap.fill("2")
    gap.fill("30")
    held[0].continue_()
    expect(page.locator(".opening")).to_contain_text("≥ 30 eV")
    expect(page.locator("#count b")).to_have_text("0")


def test_points_and_rows_lead_to_polymers_and_their_comparison(page, served):
    address = f"/explore/{served.run.run_id}?allow_training=yes&min.bandgap=3"
    page.goto(address)
    units = page.locator(".candidate code")
    page.get_by_label("Compare #2").check()
    page.get_by_label("Compare #3").check()
    chosen = units.all_text_contents()[1:3]
    first = parse_qs(urlsplit(page.locator(".candidate h3 a").first.get_attribute("href")).query)
    assert first["structure"] == [units.first.text_content()]
    page.reload()
    page.get_by_role("link", name="Compare 2 side by side").click()
    expect(page.locator("thead code")).to_have_text(chosen)
    page.get_by_label("Add a polymer").fill("Kapton")
    page.keyboard.press("Enter")
    expect(page.locator("thead th")).to_have_count(3)
    expect(page.get_by_text("not in the run").first).to_be_visible()
    assert fits_a_phone(page)

    page.goto(address)
    plot = page.locator("[data-column] .plot > svg")
    plot.scroll_into_view_if_needed()
    widest = polylib.sql(
        "FROM candidates ORDER BY bandgap DESC LIMIT 1", run=served.run.run_id, store=served.store
    )
    box, ends = plot.bounding_box(), plot.evaluate("plot => ({...plot.dataset})")
    across, up = (
        (widest[column][0] - float(ends[f"{axis}0"])) / (float(ends[f"{axis}1"]) - float(ends[f"{axis}0"]))
        for axis, column in (("x", "bandgap"), ("y", "eps_dft"))
    )
    page.mouse.click(box["x"] + across * box["width"], box["y"] + (1 - up) * box["height"])
    expect(page.locator("main > p > code").first).to_have_text(widest["psmiles"][0])


def test_a_mistake_in_the_address_keeps_the_controls(client, served):
    answer = client.get(f"/explore/{served.run.run_id}", params={"contains": "<b>x", "min.bandgap": "3.25"})
    assert "neither a named group nor valid SMARTS" in answer.text
    assert 'value="3.25"' in answer.text
    assert "<b>x" not in answer.text


def test_advice_names_the_switch_that_would_help(client, served):
    highest = "SELECT max(bandgap) FROM candidates"
    gap = polylib.sql(highest, run=served.run.run_id, store=served.store).iloc[0, 0]
    answer = client.get(f"/explore/{served.run.run_id}/shortlist", params={"min.bandgap": gap})
    assert "Tick “in training”, which would nominate 1." in answer.text


def test_a_view_opens_in_the_form_for_recipes(client, served):
    answer = client.get(f"/explore/{served.run.run_id}/recipe", params={"min.bandgap": 3.25, "chance": 80})
    assert answer.url.path == "/recipes/new"
    assert 'value="3.25"' in answer.text
    assert "min_probability = 0.8" in answer.text
