"""Well-known polymers, each with its reaction and its monomers."""

TPA, GLYCOL, HMDA = "OC(=O)c1ccc(cc1)C(=O)O", "OCCO", "NCCCCCCN"
PMDA, MDI = "O=C1OC(=O)c2cc3C(=O)OC(=O)c3cc12", "O=C=Nc1ccc(Cc2ccc(N=C=O)cc2)cc1"
PET, NYLON_66 = "*OCCOC(=O)c1ccc(C(*)=O)cc1", "*NCCCCCCNC(=O)CCCCC(*)=O"
PLLA, POLYALANINE = "*O[C@@H](C)C(*)=O", "*N[C@@H](C)C(*)=O"
BPA, MDA = "CC(C)(c1ccc(O)cc1)c1ccc(O)cc1", "Nc1ccc(Cc2ccc(N)cc2)cc1"
DFBP, DCDPS = "O=C(c1ccc(F)cc1)c1ccc(F)cc1", "O=S(=O)(c1ccc(Cl)cc1)c1ccc(Cl)cc1"
PEEK = "*Oc1ccc(Oc2ccc(C(=O)c3ccc(*)cc3)cc2)cc1"
POLYSULFONE = "*Oc1ccc(cc1)C(C)(C)c1ccc(cc1)Oc1ccc(cc1)S(=O)(=O)c1ccc(*)cc1"
POLYSULFATE = "*Oc1ccc(cc1)C(C)(C)c1ccc(cc1)OS(*)(=O)=O"
PPO, POLYTHIOUREA = "*Oc1c(C)cc(*)cc1C", "*Nc1ccc(Cc2ccc(NC(*)=S)cc2)cc1"
PAI = "*NC(=O)c1ccc2C(=O)N(c3ccc(Cc4ccc(*)cc4)cc3)C(=O)c2c1"
PBI = "*c1nc2ccc(cc2[nH]1)-c1ccc2nc([nH]c2c1)-c1cccc(*)c1"
PONB = "*C=CC1OC(*)C2C(=O)N(c3cc(Cl)ccc3C)C(=O)C12"

NAMED = {
    "PET": ("polyester", [TPA, GLYCOL], PET),
    "PET from the dimethyl ester": ("polyester", ["COC(=O)c1ccc(cc1)C(=O)OC", GLYCOL], PET),
    "PET from the chloride": ("polyester", ["ClC(=O)c1ccc(cc1)C(=O)Cl", GLYCOL], PET),
    "glycol phthalate": ("polyester", ["O=C1OC(=O)c2ccccc12", GLYCOL], "*OCCOC(=O)c1ccccc1C(*)=O"),
    "glycol maleate": ("polyester", ["O=C1OC(=O)C=C1", GLYCOL], "*OCCOC(=O)/C=C\\C(*)=O"),
    "glycol fumarate": ("polyester", ["OC(=O)/C=C/C(=O)O", GLYCOL], "*OCCOC(=O)/C=C/C(*)=O"),
    "PLLA from the acid": ("polyester", ["C[C@H](O)C(=O)O"], PLLA),
    "nylon 66": ("polyamide", ["OC(=O)CCCCC(=O)O", HMDA], NYLON_66),
    "nylon 66 from a salt": ("polyamide", ["OC(=O)CCCCC(=O)O", "[NH3+]CCCCCC[NH3+].[Cl-].[Cl-]"], NYLON_66),
    "nylon 11": ("polyamide", ["NCCCCCCCCCCC(=O)O.O"], "*NCCCCCCCCCCC(*)=O"),
    "Kevlar": ("polyamide", [TPA, "Nc1ccc(N)cc1"], "*Nc1ccc(NC(=O)c2ccc(C(*)=O)cc2)cc1"),
    "piperazine terephthalamide": ("polyamide", [TPA, "C1CNCCN1"], "*N1CCN(CC1)C(=O)c1ccc(C(*)=O)cc1"),
    "Kapton": (
        "polyimide",
        [PMDA, "Nc1ccc(Oc2ccc(N)cc2)cc1"],
        "*Oc1ccc(cc1)N1C(=O)c2cc3C(=O)N(c4ccc(*)cc4)C(=O)c3cc2C1=O",
    ),
    "a chiral polyimide": (
        "polyimide",
        [PMDA, "C[C@H](N)CN"],
        "C[C@H](N1C(=O)c2cc3C(=O)N(*)C(=O)c3cc2C1=O)C*",
    ),
    "BPA polycarbonate": (
        "polycarbonate",
        ["CC(C)(c1ccc(O)cc1)c1ccc(O)cc1"],
        "*Oc1ccc(C(C)(C)c2ccc(OC(*)=O)cc2)cc1",
    ),
    "MDI-butanediol": ("polyurethane", [MDI, "OCCCCO"], "*OCCCCOC(=O)Nc1ccc(Cc2ccc(NC(*)=O)cc2)cc1"),
    "hexamethylene urea": ("polyurea", ["O=C=NCCCCCCN=C=O", HMDA], "*NCCCCCCNC(*)=O"),
    "polyethylene": ("vinyl", ["C=C"], "*CC*"),
    "PMMA": ("vinyl", ["C=C(C)C(=O)OC"], "*CC(*)(C)C(=O)OC"),
    "poly(vinylene carbonate)": ("vinyl", ["C1=COC(=O)O1"], "*C1OC(=O)OC1*"),
    "PTFE": ("vinyl", ["FC(F)=C(F)F"], "*C(*)(F)F"),
    "PVDF": ("vinyl", ["C=C(F)F"], "*CC(*)(F)F"),
    "polyisoprene": ("vinyl", ["C=CC(C)=C"], "*CC=C(C)C*"),
    "sodium polyacrylate": ("vinyl", ["[Na+].C=CC(=O)[O-]"], "*CC(*)C(=O)[O-].[Na+]"),
    "ETFE": ("alternating-vinyl", ["C=C", "FC(F)=C(F)F"], "*CCC(F)(F)C(F)(F)*"),
    "alternating SAN": ("alternating-vinyl", ["C=CC#N", "C=Cc1ccccc1"], "*CC(C#N)CC(*)c1ccccc1"),
    "nylon 6": ("ring-opening", ["O=C1CCCCCN1"], "*NCCCCCC(*)=O"),
    "polycaprolactone": ("ring-opening", ["O=C1CCCCCO1"], "*OCCCCCC(*)=O"),
    "PLLA": ("ring-opening", ["C[C@@H]1OC(=O)[C@H](C)OC1=O"], PLLA),
    "poly-L-alanine": ("ring-opening", ["C[C@@H]1NC(=O)OC1=O"], POLYALANINE),
    "PEO": ("ring-opening", ["C1CO1"], "*CCO*"),
    "PTMO": ("ring-opening", ["C1CCOC1"], "*CCCCO*"),
    "PDMS": ("ring-opening", ["C[Si]1(C)O[Si](C)(C)O[Si](C)(C)O[Si](C)(C)O1"], "*O[Si](*)(C)C"),
    "PTMC": ("ring-opening", ["O=C1OCCCO1"], "*OCCCOC(*)=O"),
    "polyethyloxazoline": ("ring-opening", ["CCC1=NCCO1"], "*CCN(*)C(=O)CC"),
    "polynorbornene": ("romp", ["C1=CC2CCC1C2"], "*C=CC1CCC(*)C1"),
    "polybutadiene": ("romp", ["C1=CCCC=CCC1"], "*CC=CC*"),
    "polyoxymethylene": ("ring-opening", ["C1OCOCO1"], "*CO*"),
    "PEEK": ("aromatic-substitution", [DFBP, "Oc1ccc(O)cc1"], PEEK),
    "polysulfone": ("aromatic-substitution", [DCDPS, BPA], POLYSULFONE),
    "polyethersulfone": (
        "aromatic-substitution",
        [DCDPS, "Oc1ccc(cc1)S(=O)(=O)c1ccc(O)cc1"],
        "*Oc1ccc(cc1)S(=O)(=O)c1ccc(*)cc1",
    ),
    "PEK": ("aromatic-substitution", ["Oc1ccc(cc1)C(=O)c1ccc(F)cc1"], "*Oc1ccc(cc1)C(=O)c1ccc(*)cc1"),
    "polyether nitrile": (
        "aromatic-substitution",
        ["N#Cc1c(Cl)cccc1Cl", "Oc1cccc(O)c1"],
        "*Oc1cccc(c1)Oc1cccc(*)c1C#N",
    ),
    "a fluorinated polyether": (
        "aromatic-substitution",
        ["Fc1c(F)c(F)c(c(F)c1F)-c1c(F)c(F)c(F)c(F)c1F", "Oc1ccc(O)cc1"],
        "*Oc1ccc(cc1)Oc1c(F)c(F)c(c(F)c1F)-c1c(F)c(F)c(*)c(F)c1F",
    ),
    "PPS": ("polyarylene-sulfide", ["Clc1ccc(Cl)cc1"], "*Sc1ccc(*)cc1"),
    "BPA polysulfate": ("polysulfate", [BPA], POLYSULFATE),
    "PPO": ("oxidative-coupling", ["Cc1cccc(C)c1O"], PPO),
    "PEDOT": ("oxidative-coupling", ["c1scc2OCCOc12"], "*c1sc(*)c2OCCOc12"),
    "polyamide-imide": ("polyamide-imide", ["O=C(Cl)c1ccc2C(=O)OC(=O)c2c1", MDA], PAI),
    "polyamide-imide from MDI": ("polyamide-imide", ["O=C(O)c1ccc2C(=O)OC(=O)c2c1", MDI], PAI),
    "PBO": (
        "polybenzoxazole",
        ["Nc1cc(N)c(O)cc1O.Cl.Cl", TPA],
        "*c1nc2cc3nc(oc3cc2o1)-c1ccc(*)cc1",
    ),
    "ABPBO": ("polybenzoxazole", ["Nc1cc(C(=O)O)ccc1O"], "*c1nc2cc(*)ccc2o1"),
    "polythiourea": ("polythiourea", ["ClC(Cl)=S", MDA], POLYTHIOUREA),
    "polythiourea from the isothiocyanate": ("polythiourea", [MDI.replace("O", "S"), MDA], POLYTHIOUREA),
    "poly(propylene carbonate)": ("polycarbonate", ["O=C=O", "CC1CO1"], "*CC(C)OC(=O)O*"),
    "polyfluorene": (
        "aryl-coupling",
        ["CC1(C)c2cc(Br)ccc2-c2ccc(Br)cc12"],
        "CC1(C)c2cc(*)ccc2-c2ccc(*)cc12",
    ),
    "a Suzuki polymer": (
        "aryl-coupling",
        ["Brc1ccc(Br)s1", "CC1(C)OB(OC1(C)C)c1ccc(cc1)B1OC(C)(C)C(C)(C)O1"],
        "*c1ccc(s1)-c1ccc(*)cc1",
    ),
    "an oxanorbornene imide": ("imide-romp", ["O=C1OC(=O)C2C3C=CC(O3)C12", "Cc1ccc(Cl)cc1N"], PONB),
    "linear poly-DCPD": ("romp", ["C1C=CC2C1C3CC2C=C3"], "*C=CC1CC(*)C2CC=CC12"),
}
