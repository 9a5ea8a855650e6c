"""polyscreen enumerate"""

import re
from collections import Counter
from pathlib import Path

import click

from polylib.cli.options import encoding_option, format_option, output_option
from polylib.errors import PolyscreenError
from polylib.libraries.blocks import BLOCKS
from polylib.libraries.reactions import ALL_REACTIONS

_SHOWN_UNUSED = 10
_PARTICULARS = re.compile(r"(?<=same monomer).*|(?<=catalogue):.*|(?<=it has )\d+")


@click.command("enumerate")
@click.option("--blocks", "counts", metavar="N", help="Blocks in a chain: 4, 4,6 or 4-6.  [default: 4-6]")
@click.option("--only", metavar="NAMES", help=f"Keep only these of the built-in {','.join(BLOCKS)}.")
@click.option("--add", multiple=True, metavar="NAME=SMILES", help="Add a block, as in 'CF2=*C(F)(F)*'.")
@click.option("--forbid", multiple=True, metavar="A-B", help="Never put these blocks side by side.")
@click.option("--monomers", metavar="FILE", help="Polymerize these monomers, SMILES or names, instead.")
@click.option("--column", help="The file's column of monomers, where it has several.")
@encoding_option
@click.option(
    "--reaction",
    "reactions",
    multiple=True,
    type=click.Choice(list(ALL_REACTIONS), case_sensitive=False),
    metavar="NAME",
    help=f"Use only these of {', '.join(ALL_REACTIONS)}.  [default: all but the last]",
)
@click.option(
    "--comonomers",
    type=click.IntRange(min=0),
    metavar="N",
    help="Also make the random copolymers with up to N further monomers.",
)
@click.option("--step", type=int, metavar="PERCENT", help="Of the copolymers' mole fractions.  [default: 10]")
@output_option
@format_option
def command(
    counts: str | None,
    only: str | None,
    add: tuple[str, ...],
    forbid: tuple[str, ...],
    monomers: str | None,
    column: str | None,
    encoding: str | None,
    reactions: tuple[str, ...],
    comonomers: int | None,
    step: int | None,
    output: Path | None,
    format: str,
) -> None:
    """Make a library of candidates from building blocks or from monomers.

    \b
    polyscreen enumerate --blocks 7 --forbid O-O --output chains.parquet
    polyscreen enumerate --monomers stock.xlsx --format csv | polyscreen screen -
    """
    from polylib.api.enumerate import chain_batches, monomer_batches
    from polylib.cli.output import destination

    if monomers and (counts or only is not None or add or forbid):
        raise click.UsageError("--monomers does not go with --blocks, --only, --add or --forbid.")
    if not monomers and (column or encoding or reactions or comonomers):
        raise click.UsageError("--column, --encoding, --reaction and --comonomers need --monomers FILE.")
    if step is not None and not comonomers:
        raise click.UsageError("--step needs --comonomers N.")
    deliver = destination(output, format, [monomers])
    if monomers:
        batches, unused = monomer_batches(
            monomers, reactions, column, encoding, comonomers or 0, 10 if step is None else step
        )
        _report(unused)
    else:
        pairs = [pair for option in forbid for pair in option.split(",")]
        batches = chain_batches(_counts(counts or "4-6"), _blocks(only, add), pairs)
    deliver(batches)


def _counts(text: str) -> list[int]:
    counts: list[int] = []
    for part in text.split(","):
        span = re.fullmatch(r"\s*(\d{1,3})\s*(?:[-–]\s*(\d{1,3})\s*)?", part)
        if not span:
            raise PolyscreenError(f"--blocks takes a number of blocks, as in 4, 4,6 or 4-6, not {text!r}.")
        low, high = sorted((int(span[1]), int(span[2] or span[1])))
        counts += range(low, high + 1)
    return counts


def _blocks(only: str | None, added: tuple[str, ...]) -> dict[str, str]:
    names = list(BLOCKS) if only is None else only.upper().replace(",", " ").split()
    if unknown := [name for name in names if name not in BLOCKS]:
        raise PolyscreenError(
            f"{unknown[0]} is not one of {', '.join(BLOCKS)}. Bring your own with --add NAME=SMILES."
        )
    blocks = {name: BLOCKS[name] for name in names}
    for option in added:
        name, _, smiles = (part.strip() for part in option.partition("="))
        if not smiles or "*" in name:
            raise PolyscreenError(f"--add takes NAME=SMILES, as in 'CF2=*C(F)(F)*', not {option!r}.")
        if name in blocks:
            raise PolyscreenError(f"There is a block {name} already: give {smiles} another name.")
        blocks[name] = smiles
    return blocks


def _report(unused: dict[str, str]) -> None:
    if len(unused) <= _SHOWN_UNUSED:
        for monomer, reason in unused.items():
            click.echo(f"Unused: {monomer[:80]}: {reason}", err=True)
        return
    kinds = {monomer: _PARTICULARS.sub("", reason) for monomer, reason in unused.items()}
    for kind, count in Counter(kinds.values()).most_common():
        example = next(monomer for monomer in kinds if kinds[monomer] == kind)
        click.echo(f"Unused: {count:,} like {example[:80]}: {unused[example]}", err=True)
