import pytest
from playwright.sync_api import expect

import polylib
from polylib.api.look_up import look_up


def test_a_misspelt_name_leads_to_the_polymer_and_its_explanation(page, served):
    page.goto("/polymer")
    page.keyboard.type("polystyrine")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="polystyrene", exact=True).click()
    expect(page.locator("h1")).to_have_text("polystyrene")
    (tg,) = polylib.predict(["polystyrene"], "tg", store=served.store).to_dict("records")
    row = page.get_by_role("row", name="Glass transition temperature")
    expect(row).to_contain_text(f"{tg['value']:.0f} K")
    expect(row).to_contain_text(f"{tg['lower']:.0f} to {tg['upper']:.0f} K")
    expect(page.locator(".route").first).to_contain_text("styrene")
    expect(page.locator(".curves").first).to_contain_text("frequency")

    page.get_by_label("Property to explain").select_option("electron_affinity")
    page.get_by_role("button", name="Explain").press("Enter")
    expect(page.locator("#explanation")).to_contain_text("polyethylene")
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


@pytest.mark.parametrize(
    ("structure", "shown"),
    [
        ("*CC(*)C#N.*CC(*)c1ccccc1|0.3|0.7", "The sequence is random"),
        ("*CCOO*", "It has an unstable link: peroxide"),
        ("<i>x</i>", "&lt;i&gt;x&lt;/i&gt;"),
    ],
)
def test_what_a_page_says(client, structure, shown):
    assert shown in client.get("/polymer", params={"structure": structure}).text


def test_a_typed_text_is_never_a_file(client, tmp_path):
    (pool := tmp_path / "pool.csv").write_text("smiles\n*CC(*)Cl\n")
    for path in ("/polymer", "/compare", "/polymer/explanation"):
        answer = client.get(path, params={"structure": str(pool), "property": "tg"})
        assert 'class="problem"' in answer.text
        assert "Cl" not in answer.text.partition('class="problem"')[2]


def test_values_and_curves_are_those_of_predict():
    at = {"frequency": "1 MHz", "temperature": "80 °C"}
    profile, predicted = look_up("PET", at=at), polylib.predict("PET", at=at)
    assert [own.figures["value"] for own in profile.estimates] == predicted["value"].tolist()
    curve = next(own for own in profile.curves() if own.condition.name == "frequency")
    along = polylib.predict("PET", curve.card.name, at=at | {"frequency": curve.table["setting"].tolist()})
    assert curve.table["value"].tolist() == along["value"].tolist()
