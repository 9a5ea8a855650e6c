"""The names that a pool of analogues shares with the views and the terminal."""

from enum import StrEnum

POOL_PREFIX = "analogues of "  # of the pool's name
ENDS = ("", "_lower", "_upper")
# What describes an analogue, with its SQL type. Its differences from the lead follow.
DESCRIPTION = {
    "lead": "TEXT",
    "change": "TEXT",
    "change_kind": "TEXT",
    "lead_similarity": "DOUBLE",
    "in_stock": "BOOLEAN",
    "missing_monomers": "TEXT",
    "monomer_sa_score": "DOUBLE",
}


class Kind(StrEnum):
    ISOMER = "isomer"
    LINKER = "linker"
    SUBSTITUENT = "substituent"
    MONOMER = "monomer"
    COMONOMER = "comonomer"


def difference_columns(quantity: str) -> list[str]:
    return [f"{quantity}_difference{end}" for end in ENDS]


def lead_columns(quantity: str) -> list[str]:
    return [f"lead_{quantity}{end}" for end in ENDS]
