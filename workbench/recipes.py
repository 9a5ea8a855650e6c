"""List, edit and save recipes."""

from contextlib import suppress
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Request
from fastapi.responses import FileResponse, HTMLResponse, RedirectResponse, Response
from starlette.datastructures import FormData

from polylib.api.properties import card_finder
from polylib.errors import PolyscreenError
from polylib.patterns.groups import GROUPS
from polylib.plots.naming import Names, property_title, with_unit
from polylib.screening.reading import read_recipe
from polylib.screening.recipe import BUILTIN_RECIPES, Recipe
from polylib.storage.models import current_cards
from polylib.workbench.recipe_form import SWITCHES, RecipeForm
from polylib.workbench.rendering import ServedWorkspace, page
from polylib.workbench.workspace import Workspace, read_toml

router = APIRouter()

_FORMS_WITH_A_RECIPE = ("/screen", "/design")


async def _posted(request: Request) -> FormData:
    return await request.form()


@router.get("/recipes")
def recipes_page(workspace: ServedWorkspace) -> HTMLResponse:
    card_of, entries = card_finder(workspace.store), []
    for name, path in workspace.recipes().items():
        entry: dict[str, Any] = {"name": name, "is_builtin": name in BUILTIN_RECIPES}
        try:
            recipe = read_recipe(path, card_of, str)
            cards = {own: card_of(own) for own in recipe.properties}
            entries.append(entry | {"recipe": recipe, "names": Names(recipe, cards)})
        except PolyscreenError as error:
            entries.append(entry | {"problem": workspace.without_folders(str(error))})
    return page("recipes.html", title="Recipes", entries=entries)


@router.get("/recipes/file")
def recipe_file(recipe: str, workspace: ServedWorkspace) -> FileResponse:
    path = workspace.recipe(recipe)
    return FileResponse(path, media_type="application/toml", filename=path.name)


@router.get("/recipes/new")
def new_recipe(workspace: ServedWorkspace, name: str = "", toml: str = "") -> HTMLResponse:
    form = RecipeForm.of_document(read_toml(toml, "The recipe")) if toml else RecipeForm()
    return _form_page(workspace, form, name)


@router.get("/recipes/edit")
def edit_recipe(request: Request, recipe: str, workspace: ServedWorkspace, form: str = "") -> HTMLResponse:
    """A `form` that sent its fields here gets them back once the recipe is saved."""
    fields = [pair for pair in request.query_params.multi_items() if pair[0] not in ("recipe", "form")]
    back = f"{form}?{urlencode(fields)}" if form else ""
    name, replaces = (f"my-{recipe}", "") if recipe in BUILTIN_RECIPES else (recipe, recipe)
    return _form_page(
        workspace, RecipeForm.of_document(workspace.recipe_document(recipe)), name, replaces, back
    )


@router.post("/recipes")
def save_recipe(fields: Annotated[FormData, Depends(_posted)], workspace: ServedWorkspace) -> Response:
    form = RecipeForm.of_fields(fields)
    name, replaces, back = (str(fields.get(key, "")).strip() for key in ("name", "replaces", "back"))
    if "more" in fields:
        return _form_page(workspace, form, name, replaces, back)
    try:
        document = form.document()
        _checked(workspace, document)
        workspace.save_recipe(name, document, replace=name == replaces)
    except (PolyscreenError, OSError) as error:
        return _form_page(workspace, form, name, replaces, back, str(error))
    if back.partition("?")[0] in _FORMS_WITH_A_RECIPE:
        return RedirectResponse(f"{back}&{urlencode({'recipe': name})}", 303)
    return RedirectResponse(f"/recipes#{name}", 303)


def _checked(workspace: Workspace, document: dict[str, Any]) -> Recipe:
    """There is no pool yet, so a name that is not a property is taken for a column of the pool.

    If the recipe is faulty even so, that name is most likely a typing error, and is reported as one.
    """
    card_of = card_finder(workspace.store)
    with suppress(PolyscreenError):
        return read_recipe(document, card_of, str)
    return read_recipe(document, card_of)


def _form_page(
    workspace: Workspace, form: RecipeForm, name: str, replaces: str = "", back: str = "", problem: str = ""
) -> HTMLResponse:
    cards = current_cards(workspace.store).values()
    return page(
        "recipe.html",
        400 if problem else 200,
        title=f"Edit {replaces}" if replaces else "A new recipe",
        form=form,
        name=name,
        replaces=replaces,
        back=back,
        problem=problem,
        properties={card.name: with_unit(property_title(card), card.unit) for card in cards},
        groups=list(GROUPS),
        switches=SWITCHES,
    )
