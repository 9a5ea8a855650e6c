"""Whole tasks, in a real browser."""

import re
import tomllib

import pytest
from harness import write_measurements
from playwright.sync_api import expect

import polylib
from polylib.workbench.workspace import Workspace

MARKUP = "<img src=x onerror=alert(1)>"
POOL = f"a,b,note\n*CCO*,*CC(*)F,x\n*CC*,*CCS*,{MARKUP}\n*CCCO*,{MARKUP},y\n*CCCCO*,*CC(*)Cl,z\n"
DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""


def assert_fits_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


@pytest.mark.parametrize("page", ["chromium", "firefox"], indirect=True)
def test_a_pool_is_dropped_and_screened_by_an_edited_recipe(page, served, request):
    name = f"gap {request.node.callspec.id}"
    expect(page).to_have_url(f"{served.url}/")  # without the token
    page.get_by_role("link", name="Screen a pool").click()
    page.wait_for_load_state()
    page.locator("[type=file]").set_input_files({"name": "a.csv", "mimeType": "", "buffer": POOL.encode()})
    expect(page.get_by_role("alert")).to_contain_text("Several columns of a.csv")
    page.get_by_label("Column of structures").fill("b")
    page.keyboard.press("Enter")
    expect(page.locator(".opening")).to_contain_text("3 distinct polymers, and 1 rejected")
    expect(page.locator("table").last).to_contain_text(MARKUP)
    assert_fits_a_phone(page)

    page.get_by_role("button", name="See or edit it").click()
    page.wait_for_url(re.compile("/recipes/edit"))
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_label("At least").first.fill("1.5 eV")
    page.reload()
    expect(page.get_by_label("At least").first).to_have_value("1.5 eV")
    assert_fits_a_phone(page)
    page.get_by_role("button", name="Save").click()
    page.get_by_role("button", name="Run the screen").click()
    page.get_by_role("link", name="Rejected rows, and what changed").click()
    expect(page.locator("table").last).to_contain_text(MARKUP)
    assert_fits_a_phone(page)

    run = polylib.list_runs(store=served.store).iloc[-1]
    assert (run["recipe"], run["polymers"], run["rejected"]) == (name, 3, 1)
    assert tomllib.loads(Workspace(served.store).recipe(name).read_text())["require"][0]["min"] == "1.5 eV"


def test_training_outlives_its_tab_and_shows_the_parity_plot_and_the_slip(page, tmp_path):
    text = write_measurements(tmp_path / "lab.csv", lambda unit: 3 + unit.count("O"), count=20).read_text()
    page.goto("/files/measurements")
    page.evaluate(DROP, ["lab.csv", f"{text}*CCO*,400000\n"])
    page.get_by_label("Name in recipes").fill("oxygens")
    page.get_by_role("button", name="Train").click()
    page.wait_for_url(re.compile("/jobs/"))
    other = page.context.new_page()
    page.close()

    other.goto("/")
    other.get_by_role("link", name="Train oxygens on lab.csv").click()
    expect(other.locator(".opening")).to_contain_text("oxygens is trained on 20 polymers")
    expect(other.locator(".parity circle")).to_have_count(20)
    expect(other.locator("h2:text('left out') + table td").first).to_have_text("22")
    assert_fits_a_phone(other)


def test_a_query_by_keyboard_alone(page, served):
    page.goto(f"/sql?run={served.run.run_id}")
    for key in ("Tab", "Enter", "Tab", "ControlOrMeta+a"):  # by the link that skips the navigation
        page.keyboard.press(key)
    page.keyboard.type("FROM rejects")
    page.keyboard.press("Control+Enter")
    expect(page.locator("tbody")).to_contain_text("<script>alert(1)</script>")
    assert_fits_a_phone(page)
