"""The id, canonical unit and periodic graph of one strictly periodic chain."""

from hashlib import blake2b

from polylib.errors import PolyscreenError
from polylib.identity import reasons
from polylib.identity.chain import canonical_unit
from polylib.identity.parsing import flatten, parse

Chain = tuple[str, bytes, bytes, bytes]  # its id, canonical SMILES, GRAPH_ATOMs and GRAPH_BONDs


def identify_chain(unit: str) -> Chain:
    """From SMILES with two * ends. Anything else raises an error that gives the reason."""
    molecule = parse(unit)
    status, smiles, atoms, bonds, chain_hash = canonical_unit(flatten(molecule))
    if status == reasons.NOT_KEKULIZED:
        status, smiles, atoms, bonds, chain_hash = canonical_unit(flatten(molecule, kekulize=True))
    if status:
        raise PolyscreenError(reasons.BY_CODE[status])
    psmiles = smiles.tobytes()
    # The chain's hash tells apart the few patterns of partly marked double bonds that SMILES cannot.
    polymer_id = hashed(psmiles + int(chain_hash).to_bytes(8, "little"))
    return polymer_id, psmiles, atoms.tobytes(), bonds.tobytes()


def hashed(content: bytes) -> str:
    return blake2b(content, digest_size=10).hexdigest()
