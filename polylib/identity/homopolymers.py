"""The id, canonical unit and periodic graph of one strictly periodic chain."""

from collections.abc import Sequence
from hashlib import blake2b

import numpy as np

from polylib.errors import PolyscreenError
from polylib.identity import reasons
from polylib.identity.chain import canonical_unit
from polylib.identity.parsing import flatten, parse
from polylib.identity.segment_memo import new_memo

Chain = tuple[str, bytes, bytes, bytes]  # its id, canonical SMILES, GRAPH_ATOMs and GRAPH_BONDs


def identify_chain(unit: str) -> Chain:
    """From SMILES with two * ends. Anything else raises an error that gives the reason."""
    (chain,) = identify_chains([unit])
    if isinstance(chain, str):
        raise PolyscreenError(chain)
    return chain


def identify_chains(units: Sequence[str]) -> list[Chain | str]:
    """Each unit's chain, or the reason why it has none."""
    # RDKit reads them all first, since taking turns with the kernel evicts both from the processor's caches.
    molecules, memo = list(map(_flattened, units)), new_memo(len(units))
    return [_chain(unit, molecule, memo) for unit, molecule in zip(units, molecules, strict=True)]


def _flattened(unit: str, kekulize: bool = False) -> np.ndarray | str:
    try:
        return flatten(parse(unit), kekulize)
    except PolyscreenError as error:
        return str(error)


def _chain(unit: str, molecule: np.ndarray | str, memo: np.ndarray, kekulized: bool = False) -> Chain | str:
    if isinstance(molecule, str):
        return molecule
    status, smiles, atoms, bonds, chain_hash = canonical_unit(molecule, memo)
    if status == reasons.NOT_KEKULIZED and not kekulized:
        return _chain(unit, _flattened(unit, kekulize=True), memo, kekulized=True)
    if status:
        return reasons.BY_CODE[status]
    psmiles = smiles.tobytes()
    # The chain's hash tells apart the few patterns of partly marked double bonds that SMILES cannot.
    polymer_id = hashed(psmiles + int(chain_hash).to_bytes(8, "little"))
    return polymer_id, psmiles, atoms.tobytes(), bonds.tobytes()


def hashed(content: bytes) -> str:
    return blake2b(content, digest_size=10).hexdigest()
