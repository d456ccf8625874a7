"""Gene names: one key for the spellings of one gene."""

import re
from functools import lru_cache

import numpy as np
import pandas as pd

from pancfs.data.names import match_names, plain

# Retired symbols that are common in cancer cohorts, as OLD>CURRENT. None was given to another gene since.
_RENAMED = """
    ANXA8L2>ANXA8L1 ATAD4>PRR15L CDC2>CDK1
    PLA2G16>PLAAT3 RARRES3>PLAAT4 HRASLS>PLAAT1 HRASLS2>PLAAT2 HRASLS5>PLAAT5 IL8>CXCL8 CTGF>CCN2 CYR61>CCN1
    NOV>CCN3 WISP1>CCN4 WISP2>CCN5 WISP3>CCN6 MLL>KMT2A MLL3>KMT2C WHSC1>NSD2 WHSC1L1>NSD3 FAM46A>TENT5A
    FAM46B>TENT5B FAM46C>TENT5C PARK2>PRKN MRE11A>MRE11 H2AFX>H2AX H2AFZ>H2AZ1 H3F3A>H3-3A H3F3B>H3-3B
    PVRL1>NECTIN1 PVRL2>NECTIN2 PVRL3>NECTIN3 PVRL4>NECTIN4 TMEM173>STING1 MB21D1>CGAS C10ORF54>VSIR
    KIAA0101>PCLAF KIAA1199>CEMIP KIAA1524>CIP2A FAM64A>PIMREG CASC5>KNL1 SGOL1>SGO1 SGOL2>SGO2 FIGF>VEGFD
    GPR56>ADGRG1 GPR110>ADGRF1 GPR116>ADGRF5 GPR126>ADGRG6 CD97>ADGRE5 EMR1>ADGRE1 DARC>ACKR1 CXCR7>ACKR3
    ERO1L>ERO1A ERO1LB>ERO1B LEPREL1>P3H2 LEPRE1>P3H1 PPAP2A>PLPP1 PPAP2B>PLPP3 PPAP2C>PLPP2 SDPR>CAVIN2
    PTRF>CAVIN1 SEPP1>SELENOP IGJ>JCHAIN FYB>FYB1 DFNA5>GSDME DPCR1>MUCL3 FAM129A>NIBAN1 FAM129B>NIBAN2
    FAM84B>LRATD2 ARNTL>BMAL1 ARNTL2>BMAL2 DDX58>RIGI WARS>WARS1 GBA>GBA1 MYCL1>MYCL BRE>BABAM2 ADRBK1>GRK2
    IL1F5>IL36RN IL1F7>IL37 IL1F9>IL36G IL28A>IFNL2 IL28B>IFNL3 IL29>IFNL1 IL28RA>IFNLR1 CTSL1>CTSL CTSL2>CTSV
    MARC1>MTARC1 MARC2>MTARC2 SEP15>SELENOF C11ORF30>EMSY FAM123B>AMER1 FAM175A>ABRAXAS1 RFWD2>COP1
"""
_CURRENT = {
    **dict(pair.split(">") for pair in _RENAMED.split()),
    **{f"MARCH{n}": f"MARCHF{n}" for n in range(1, 12)},
    **{f"SEPT{n}": f"SEPTIN{n}" for n in (*range(1, 13), 14)},
}
_VERSIONED = re.compile(r"^(ENS[A-Z]*\d{11})-\d+")


def gene_keys(names: pd.Index) -> pd.Index:
    """Keys that ignore case, punctuation, R's ``X``, Ensembl versions, ``|Entrez`` and some renamings."""
    return pd.Index([_key(str(name)) for name in names], dtype=object)


def match_genes(wanted: pd.Index, available: pd.Index) -> np.ndarray:
    """Each wanted gene's position in ``available``; -1 if it is absent, or if two genes could be meant."""
    return match_names(wanted, available, gene_keys)


@lru_cache(maxsize=2**17)  # every analysis sorts the same genes again
def _key(name: str) -> str:
    key = name.upper()
    if not key.isalnum() or key[0] == "X":
        key = _VERSIONED.sub(r"\1", plain(key.partition("|")[0]) or plain(key))
    return _CURRENT.get(key, key)
