"""The public data sets: where each is published, and a checked download on request."""

import hashlib
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from polylib.errors import PolyscreenError
from polylib.storage.paths import expanded

_MAX_BYTES = 64 << 20  # the largest set has 4 MB


@dataclass(frozen=True)
class Dataset:
    url: str  # at a pinned commit
    sha256: str
    content: str
    credit: str
    terms: str
    saved_as: str = ""  # where its own name says too little

    @property
    def file(self) -> str:
        return self.saved_as or self.url.rpartition("/")[2]


_GITHUB = "https://raw.githubusercontent.com"
_FIRST_PAPER = f"{_GITHUB}/zhangtia/ML-Dielectric-Polymers/843293b9f1e6a8d511dc340fef8a87dbccf7d9e5"
_PSA = f"{_GITHUB}/siqins/PSA-Design/8fc4ed3dab704c65abd1ef5213820c2ffe071077/data"
_POLYMETRIX = f"{_GITHUB}/lamalab-org/PolyMetriX/c69867d4d55a18974d110baad942e7c0d85b9ab0/data"
_RADONPY = f"{_GITHUB}/RadonPy/RadonPy/648c9a492808339c9bb7ad2c1137e5a7b07614ca/data"
_KHAZANA = (
    f"{_GITHUB}/matthart97/MatSciCuration_TBV/e795cc418d349187b72125f94c7ad2afec47b7bc"
    "/DataCollection/PolymerDataCollection/MTL_Khazana"
)
_SMIPOLY = f"{_GITHUB}/PEJpOhno/SMiPoly/98dc07569b5882b770af3342cc3b20b5e0b56ac9/sample_data"
_SIMPOLY = (
    f"{_GITHUB}/microsoft/simpoly/da100ad32d971214cf9343d9d853e8ce61604dc0"
    "/src/simpoly/poly_arena/experiment/resources"
)
_MANNODI = (
    "Mannodi-Kanakkithodi et al. 2016 (doi:10.1038/srep20952), by way of zhangtia/ML-Dielectric-Polymers"
)

DATASETS = {
    "four-block": Dataset(
        url=f"{_FIRST_PAPER}/4-block-polymer_data.csv",
        sha256="8f957d80642c64876a38e2268a1e5a0f788ca42309ece306b8514c18f0897ab1",
        content="Bandgap and permittivity of 284 four-block polymers by DFT",
        credit=_MANNODI,
        terms="MIT",
    ),
    "four-block-smiles": Dataset(
        url=f"{_FIRST_PAPER}/4-block-polymer_data_SMILES.csv",
        sha256="ec796db068bf0e2ef015debb44c09daec632ca15477de1092673ecf21b1f590a",
        content="The four-block set with the capped SMILES of doi:10.3390/polym18182182",
        credit=_MANNODI,
        terms="MIT",
    ),
    "four-block-candidates": Dataset(
        url=f"{_FIRST_PAPER}/new_4-block_monomers.csv",
        sha256="81f90cec01f47ff508bf1a4d284c6080cc33f463f3043cb12980fdd1c6e8ecf7",
        content="1,087 four-block candidates; the values are another model's predictions",
        credit="doi:10.3390/polym18182182, by way of zhangtia/ML-Dielectric-Polymers",
        terms="MIT",
    ),
    "permittivity": Dataset(
        url=f"{_PSA}/Dielectric_Constant_Dataset.csv",
        sha256="27d283b57549932e222c2e611576bab0d1d3a378f4161345ede971a55a3ffb36",
        content="2,403 measured permittivities, with frequency and temperature",
        credit="PSA-Design (siqins/PSA-Design)",
        terms="MIT; compiled from papers, handbooks and databases, PoLyInfo among them",
    ),
    "loss": Dataset(
        url=f"{_PSA}/Dielectric_Loss_Dataset.csv",
        sha256="c3f46b6be27c3497e45193ac550e82098c3114547fd9ca42c4175ef4db545874",
        content="2,868 measured loss tangents, with frequency and temperature",
        credit="PSA-Design (siqins/PSA-Design)",
        terms="MIT; compiled from papers, handbooks and databases, PoLyInfo among them",
    ),
    "tg": Dataset(
        url=f"{_POLYMETRIX}/Polymer_Tg.csv",
        sha256="89c500a8df1381c855e691c75849ee6c6e7a19f20a62efc35f7d57e85fc8184a",
        content="7,252 measured glass transition temperatures in K",
        credit="PolyMetriX (lamalab-org/PolyMetriX)",
        terms=(
            "MIT. 6,444 of its 7,252 rows come from PoLyInfo by way of liugangcode/GREA, which withdrew its "
            "own copy in March 2025 at that database's request"
        ),
    ),
    "radonpy": Dataset(
        url=f"{_RADONPY}/PI1070.csv",
        sha256="4ee41d526db3d03eb5b83010672b4e63a4d51a114871a2187ca7fd57d30556a4",
        content="Molecular-dynamics properties of 1,077 amorphous polymers",
        credit="RadonPy (RadonPy/RadonPy)",
        terms="BSD-3-Clause",
    ),
    "khazana": Dataset(
        url=f"{_KHAZANA}/export.csv",
        sha256="e168777c923809b57a6711c5afe418b82e71592ca37f7445322e318ac8156a7d",
        content="DFT bandgaps, permittivity, refractive index and four more, in long form",
        credit=(
            "Khazana, Kuenneth et al. 2021 (doi:10.1016/j.patter.2021.100238), by way of "
            "matthart97/MatSciCuration_TBV"
        ),
        terms="No licence stated; its authors publish it openly and ask for a citation",
    ),
    "simpoly": Dataset(
        url=f"{_SIMPOLY}/data.csv",
        sha256="a6ac40dbf07213227cea242d112b56dfa0f4158f0b9ebbf667baa446fdfbf621",
        content="Measured amorphous densities of 130 named polymers",
        credit="SimPoly (microsoft/simpoly, arXiv:2510.13696)",
        terms="MIT",
        saved_as="simpoly.csv",
    ),
    "smipoly": Dataset(
        url=f"{_SMIPOLY}/SMiPoly_001_generatedPolymer.csv.zip",
        sha256="5715eb91176f4de1d7d6926198aadac3737fdbd39e2e4260ac83f998b64db758",
        content="574,837 virtual polymers, about 320,000 of them linear",
        credit="SMiPoly (PEJpOhno/SMiPoly)",
        terms="BSD-3-Clause",
    ),
    "smipoly-monomers": Dataset(
        url=f"{_SMIPOLY}/202207_smip_monset.csv",
        sha256="1e70860b89b492eb0e3272615dd7220b35719c6c770e1299269aeb359be59713",
        content="The 1,083 monomers of SMiPoly's virtual polymers",
        credit="SMiPoly (PEJpOhno/SMiPoly)",
        terms="BSD-3-Clause",
    ),
}


def cache_folder() -> Path:
    return platformdirs.user_cache_path("polyscreen") / "data"


def local_copy(name: str) -> Path | None:
    """The set's file in the folder that POLYSCREEN_DATA names, or else in the user's cache."""
    file = _dataset(name).file
    folders = [expanded(own)] if (own := os.environ.get("POLYSCREEN_DATA")) else []
    return next((f.resolve() / file for f in [*folders, cache_folder()] if (f / file).is_file()), None)


def locate(name: str) -> Path:
    """The set's file. Nothing is downloaded unasked."""
    path = local_copy(name)
    if path is None:
        raise PolyscreenError(
            f"The data set {name} is not on this machine. Run `polyscreen data --fetch {name}`, or set "
            f"POLYSCREEN_DATA to a folder that holds {DATASETS[name].file}."
        )
    if not _intact(path, name):
        raise PolyscreenError(
            f"{path} differs from the published file. Move it away and run `polyscreen data --fetch {name}`."
        )
    return path


def fetch(name: str) -> Path:
    """Download the set into the user's cache, unless it is already here."""
    from http.client import HTTPException
    from urllib.request import urlopen

    dataset = _dataset(name)
    target = cache_folder() / dataset.file
    present = local_copy(name)
    if present and (present != target.resolve() or _intact(present, name)):
        return locate(name)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as folder:
            partial = Path(folder) / dataset.file
            with urlopen(dataset.url, timeout=60) as response:
                partial.write_bytes(response.read(_MAX_BYTES))
            if not _intact(partial, name):
                raise PolyscreenError(
                    f"The download of {dataset.url} has the wrong checksum and was discarded."
                )
            partial.replace(target)
    except (OSError, HTTPException) as error:
        raise PolyscreenError(
            f"Cannot download {dataset.url}: {error}. Without a connection, copy the file into a folder and "
            "set POLYSCREEN_DATA to it."
        ) from error
    return target


def _dataset(name: str) -> Dataset:
    if name not in DATASETS:
        raise PolyscreenError(f"There is no data set {name!r}. The sets are {', '.join(DATASETS)}.")
    return DATASETS[name]


def _intact(path: Path, name: str) -> bool:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest() == DATASETS[name].sha256
