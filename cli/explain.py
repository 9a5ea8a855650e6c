"""polyscreen explain"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from polylib.cli.options import at_option, file_option, format_option, store_option

if TYPE_CHECKING:
    from polylib.api.explain import Explanation

_SHOWN = 6
_COLUMNS = ["property", "kind", "name", "place", "effect", "value", "polyethylene", "similarity"]


@click.command("explain")
@click.argument("structure")
@click.option("--property", "properties", multiple=True, metavar="NAME", help="Repeatable.  [default: all]")
@click.option("--frequency", metavar="HZ", help="As 1e3 or '1 kHz'.  [default: 100]")
@at_option
@file_option("The page with the drawings.  [default: explanation-POLYMER.html]")
@store_option
@format_option
def command(
    structure: str,
    properties: tuple[str, ...],
    frequency: str | None,
    at: dict[str, list[str]],
    output: Path | None,
    store: str | None,
    format: str,
) -> None:
    """Show which groups and features drive a prediction, and the nearest training polymers.

    An effect is a share of the difference between this polymer's prediction and polyethylene's.
    """
    import pandas as pd
    import pyarrow as pa

    from polylib.api.explain import explain
    from polylib.cli.output import emit
    from polylib.storage.store import Store
    from polylib.storage.writing.outputs import checked_output

    output = output and checked_output(output, [".html"], store=Store(store))
    why = explain(structure, properties, frequency, at=at, store=store)
    output = output or Path(f"explanation-{why.predictions['polymer_id'][0]}.html")
    why.save(output)
    if format == "table" and not properties:
        _print_overview(why)
    elif format == "table":
        _print_tables(why)
    else:
        of_labels = why.neighbours.columns.drop(["property", "similarity", "value", "psmiles", "polymer_id"])
        # A condition may have the name of one of our columns.
        own_names = {column: f"{column}_own" for column in of_labels if column in _COLUMNS}
        predictions, neighbours = (one.rename(columns=own_names) for one in (why.predictions, why.neighbours))
        parts = [
            predictions.assign(kind="prediction", name=why.psmiles, similarity=None),
            why.groups.assign(kind="group", name=why.groups["group"]),
            why.features.assign(kind="feature", name=why.features["feature"]),
            neighbours.assign(kind="neighbour", name=neighbours["psmiles"]),
        ]
        columns = [*_COLUMNS, *(own_names.get(column, column) for column in of_labels), "objection"]
        emit(pa.Table.from_pandas(pd.concat(parts, ignore_index=True)[columns]), format)
    for note in dict.fromkeys(why.notes.values()):
        names = ", ".join(name for name, own in why.notes.items() if own == note)
        click.echo(f"No nearest training polymers for {names}. {note}", err=True)
    click.echo(f"The drawings are in {output}", err=True)


def _print_overview(why: Explanation) -> None:
    import pyarrow as pa

    from polylib.cli.output import emit
    from polylib.explaining.words import overall_conclusion, overview

    click.echo(f"{why.psmiles}\n")
    emit(pa.Table.from_pandas(overview(why.predictions, why.groups, why.cards)), "table")
    click.echo(
        "\nWith --property NAME, this shows a property's groups, features and nearest training polymers."
    )
    click.echo(f"\n{overall_conclusion(why.predictions, why.groups)}")


def _print_tables(why: Explanation) -> None:
    import pyarrow as pa

    from polylib.cli.output import emit
    from polylib.explaining.words import conclusion, effects_in_words, label_shown, verdict

    for place, prediction in enumerate(why.predictions.to_dict("records")):
        card = why.cards[prediction["property"]]
        groups, features, nearest = (
            frame[frame["property"] == card.name] for frame in (why.groups, why.features, why.neighbours)
        )
        click.echo("\n" * bool(place) + f"{why.psmiles}\n{verdict(prediction, card)}\n")
        labelled = nearest.assign(value=[label_shown(value, card) for value in nearest["value"]])
        for frame in (effects_in_words(groups, card), effects_in_words(features, card), labelled):
            if len(rows := frame.head(_SHOWN).dropna(axis=1, how="all")):
                shown = rows.drop(columns=["property", "atoms", "polymer_id"], errors="ignore")
                shown = shown.rename(columns={"psmiles": "nearest training polymer"})
                emit(pa.Table.from_pandas(shown, preserve_index=False), "table")
                click.echo()
        click.echo(conclusion(prediction, groups, card))
