"""From any notation that is read to the plain one."""

from polylib.libraries.blocks import as_smiles


def plain_notation(text: str) -> str:
    """The text as SMILES with two * ends."""
    return as_smiles(text)
