"""Why a structure is rejected, in a chemist's words."""

MAX_CHARACTERS = 20_000
MAX_ATOMS = 2_000
MAX_NEIGHBOURS = 8
# Symmetry costs the cube of the size in a counter-ion, and among the stereo marks of one huge ring.
MAX_ION_ATOMS = 200
MAX_MARKED_RING, MAX_MARKS_WITH_LARGER_RING = 200, 50

EMPTY = "no structure: the cell is empty"
TOO_LONG = f"too large: more than {MAX_CHARACTERS:,} characters"
SYNTAX = "neither valid SMILES nor a block sequence, and not the name of a known polymer"
WHITE_SPACE = "a line break or a space inside the SMILES: write it in one piece, with nothing after it"
MOLECULE = "a plain molecule: mark the two ends of the repeat unit with *"
ONE_END = "only one * end: a linear repeat unit has two"
MANY_ENDS = "more than two * ends: a branched, ladder or network polymer, not a linear chain"
VALENCE = "impossible valence: an atom has more bonds than its element allows"
AROMATICITY = "impossible aromatic system: its double bonds cannot be placed (is an [nH] missing?)"
BLEND = "a blend: mixtures of separate polymers are not modelled"
CRASH = "this structure crashed or hung the worker that processed it"

# Kernels cannot return text, so they return one of these codes.
OK, TOO_LARGE, EXOTIC, INNER_END, NO_ATOMS, DISCONNECTED, UNEQUAL_ENDS, NOT_KEKULIZED, ALLENE = range(9)
LARGE_ION, LARGE_MARKED_RING = 9, 10
BY_CODE = {
    NOT_KEKULIZED: AROMATICITY,
    TOO_LARGE: f"too large: more than {MAX_ATOMS:,} atoms",
    LARGE_ION: f"too large: a counter-ion or other loose molecule of more than {MAX_ION_ATOMS} atoms",
    LARGE_MARKED_RING: (
        f"too large: a ring of more than {MAX_MARKED_RING} atoms, "
        f"with stereo marks on more than {MAX_MARKS_WITH_LARGER_RING} ring atoms"
    ),
    EXOTIC: "unsupported bonding: a dative or query bond, non-tetrahedral stereo, or over eight neighbours",
    ALLENE: "the handedness of an allene is not supported: remove the @ from its middle atom",
    INNER_END: "a * is not at an end: each must be bonded to exactly one atom",
    NO_ATOMS: "no atoms between the two * ends",
    DISCONNECTED: "the two * ends are on separate fragments",
    UNEQUAL_ENDS: "the two end bonds differ in order, so the units cannot join",
}
