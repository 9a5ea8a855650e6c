"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from polylib.features.sets import FEATURE_SETS
from polylib.models.estimators import ESTIMATORS
from polylib.properties.declaration import SCALES
from polylib.screening.recipe import BUILTIN_RECIPES, DEFAULT_RECIPE

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
USUAL_TOP = 15


def _together(*options: Decorator) -> Decorator:
    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


def choice(name: str, choices: Any, description: str) -> Decorator:
    """The first choice is the default."""
    kind = click.Choice(list(choices), case_sensitive=False)
    return click.option(name, type=kind, default=next(iter(choices)), show_default=True, help=description)


def file_option(description: str) -> Decorator:
    kind = click.Path(dir_okay=False, path_type=Path)
    return click.option("--output", "-o", type=kind, metavar="FILE", help=description)


def _by_name(context: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, list[str]]:
    settings: dict[str, list[str]] = {}
    for pair in pairs:
        name, _, setting = (part.strip() for part in pair.partition("="))
        if not name or not setting:
            raise click.BadParameter(f"{pair!r} is not NAME=VALUE. Write it as in 'temperature=150 °C'.")
        settings.setdefault(name, []).append(setting)
    return settings


at_option = click.option(
    "--at",
    multiple=True,
    callback=_by_name,
    metavar="NAME=VALUE",
    help="A condition, as in 'temperature=150 °C'. Repeatable.  [default: each model's own]",
)
output_option = file_option("Write the data to a .csv, .parquet or .xlsx file.")
format_option = choice("--format", ("table", "csv", "json"), "How to print the data.")
store_option = click.option(
    "--store",
    metavar="DIR",
    help="A folder or fsspec URL.  [default: $POLYSCREEN_STORE or ./polyscreen-store]",
)
run_option = click.option(
    "--run", metavar="ID", help="A run's id, or its start or end.  [default: the latest]"
)
recipe_option = click.option(
    "--recipe",
    default=DEFAULT_RECIPE,
    metavar="NAME|FILE",
    help=f"{', '.join(BUILTIN_RECIPES)} or a TOML file.",
    show_default=True,
)
top_option = click.option(
    "--top",
    type=click.IntRange(min=0),
    metavar="N",
    help=f"Nominations to give.  [default: {USUAL_TOP} in a table, else all]",
)
column_option = click.option("--column", help="The column of structures.  [default: found by its content]")
encoding_option = click.option(
    "--encoding",
    metavar="NAME",
    help="Of a text file, such as cp1252 or shift_jis.  [default: found by its content]",
)
reaction_option = click.option(
    "--reaction",
    multiple=True,
    metavar="NAME",
    help="For a table of monomers, such as polyimide. Repeatable.  [default: the one that fits each row]",
)
engine_options = _together(
    click.option(
        "--workers", type=click.IntRange(min=1), metavar="N", help="Local processes.  [default: one a core]"
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Use this Dask scheduler and its workers."),
)
selection_options = _together(
    click.option(
        "--where",
        multiple=True,
        metavar="RULE",
        help="Keep only rows like 'source=lab' or 'temp<=30'. Repeatable.",
    ),
    click.option("--frequency-column", metavar="COLUMN", help="Each label's frequency."),
    click.option(
        "--frequency-unit",
        metavar="UNIT",
        help="[default: as the cells, the header or a unit column say; else Hz]",
    ),
    click.option("--keep-all", is_flag=True, help="Keep the labels that look like slips of the pen."),
)
declaration_options = _together(
    click.option("--minimum", type=float, help="A physical floor under predictions and their bounds."),
    click.option("--maximum", type=float, help="A physical ceiling."),
    choice("--scale", SCALES, "Whether errors are differences (linear) or factors (log)."),
    click.option(
        "--falls-with", multiple=True, metavar="CONDITION", help="It never rises with this. Repeatable."
    ),
    click.option(
        "--rises-with", multiple=True, metavar="CONDITION", help="It never falls with this. Repeatable."
    ),
)
name_option = click.option(
    "--name", multiple=True, help="The property's name, for each target.  [default: the target's]"
)


def training_options(*, required: bool = True) -> Decorator:
    """What `train`, `evaluate` and `schedule` share. Each option is a field of `TrainingRequest`."""
    return _together(
        click.option(
            "--target",
            multiple=True,
            required=required,
            metavar="COLUMN",
            help="A column, or a property of a long table. Repeatable.",
        ),
        click.option(
            "--unit",
            multiple=True,
            help="For each target; labels are converted to it.  [default: the table's]",
        ),
        selection_options,
        click.option(
            "--condition",
            multiple=True,
            metavar="COLUMN",
            help="What it depends on, such as humidity. Repeatable.  [default: any temperature or frequency "
            "along which a polymer's labels change]",
        ),
        click.option("--source", metavar="COLUMN", help="Each label's laboratory or method."),
        click.option(
            "--reference",
            metavar="NAME",
            help="The source that predictions stand for.  [default: that of the first usable row]",
        ),
        click.option(
            "--like", metavar="PROPERTY", help="Start from this model; five polymers are then enough."
        ),
        declaration_options,
        choice("--features", FEATURE_SETS, "The feature set."),
        choice("--estimator", ESTIMATORS, "The estimator."),
        click.option(
            "--seed", type=int, default=42, show_default=True, help="For folds and bootstrap draws."
        ),
    )
