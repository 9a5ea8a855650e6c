"""SDF files and molfiles, V2000 and V3000, as a table: a row a record, and a column for each data field."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from polylib.errors import PolyscreenError
from polylib.notations.refusals import refusal
from polylib.storage.reading.columns import Columns, Row, Stream, transposed
from polylib.storage.reading.delimited import MAX_ROW_LENGTH
from polylib.storage.reading.files import File

_COUNTS_LINE = re.compile(r"(?m)^[ \d]{6}[ \d]*V[23]000\s*$")
_FIELD = re.compile(r"(?m)^>[^<\n]*<([^\n]*)>[^\n]*\n((?:[^\n]+\n)*)")
_END = "M  END"
_BATCH = 256  # records; the first of them are wanted at once, to find the columns
_STRUCTURE = "molfile"


def is_molfile(start: str) -> bool:
    """The fourth line counts the atoms and bonds."""
    return bool(_COUNTS_LINE.search("\n".join(start.split("\n")[:6])))


def open_molfiles(file: File) -> tuple[list[Row], Stream]:
    """The header, and a function that reads the rows. RDKit's own fields, with a _ in front, are left out."""
    fields = list(dict.fromkeys(name for record in _records(file) for name in _fields(record)))

    def row(record: str) -> Row:
        values, title = _fields(record), record.partition("\n")[0]
        return [title, _structure(record, title), *(values.get(name, "") for name in fields)]

    def stream() -> Iterator[Columns]:
        rows = map(row, _records(file))
        while batch := list(islice(rows, _BATCH)):
            yield from transposed(batch, 2 + len(fields), ",")

    title = "title" if "name" in map(str.lower, fields) else "name"
    return [[title, _STRUCTURE, *fields]], stream


def _records(file: File) -> Iterator[str]:
    with file.text() as text:
        lines, length = [], 0
        for line in chain(text, ["$$$$"]):
            if line.rstrip() != "$$$$":
                lines.append(line)
                if (length := length + len(line)) > MAX_ROW_LENGTH:
                    raise PolyscreenError(
                        f"A record of {file.name} is longer than the limit of {MAX_ROW_LENGTH:,} characters."
                    )
                continue
            if (record := "".join(lines).removeprefix("\ufeff")).strip():
                yield record + "\n"
            lines, length = [], 0


def _fields(record: str) -> dict[str, str]:
    found = _FIELD.findall(record.partition(_END)[2])
    return {name: value for name, value in found if not name.startswith("_")}


def _structure(record: str, title: str) -> str:
    from rdkit import Chem, rdBase

    from polylib.notations.brackets import from_molecule

    # An editor may have added an empty line above the title, or taken an empty title away.
    counts = _COUNTS_LINE.search(record)
    above = ["", "", "", *record[: counts.start() if counts else 0].splitlines()][-3:]
    block = "\n".join(["", above[1], "", record[counts.start() if counts else 0 :]])
    with rdBase.BlockLogs():
        molecule = Chem.MolFromMolBlock(block, sanitize=False, removeHs=False, strictParsing=False)
        try:
            if molecule is None:
                raise PolyscreenError("not a valid molfile: RDKit cannot read this record")
            return from_molecule(molecule)
        except PolyscreenError as error:
            return refusal(title.strip(), str(error))
