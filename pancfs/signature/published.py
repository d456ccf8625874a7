"""Gene programs that reviewers ask about. Each score is a mean of z-scores, less another such mean."""

from typing import NamedTuple

import pandas as pd


class Program(NamedTuple):
    label: str
    up: str
    down: str = ""
    citation: str = ""

    @property
    def signs(self) -> pd.Series:
        return pd.Series(dict.fromkeys(self.up.split(), 1.0) | dict.fromkeys(self.down.split(), -1.0))


PROGRAMS = {
    "moffitt2015": Program(
        "Basal-like against classical",
        "ANXA8L2 AREG CST6 CTSL2 DHRS9 FAM83A FGFBP1 GPR87 KRT15 KRT17 KRT6A KRT6C KRT7 LEMD1 LY6D S100A2 "
        "SCEL SERPINB3 SERPINB4 SLC2A1 SPRR1B SPRR3 TNS4 UCA1 VGLL1",
        "AGR2 AGR3 ANXA10 ATAD4 BTNL8 CDH17 CEACAM6 CLRN3 CTSE CYP3A7 FAM3D KRT20 LGALS4 LOC400573 LYZ MYO1A "
        "PLA2G10 REG4 SPINK4 ST6GALNAC1 TFF1 TFF2 TFF3 TSPAN8 VSIG2",
        "The basal-like and classical genes: Moffitt et al. (2015). Nature Genetics 47:1168. The score, a "
        "difference of mean z-scores, is pancfs's; the paper clusters instead.",
    ),
    "proliferation": Program(
        "Proliferation",
        "MKI67 TOP2A CCNB1 BIRC5 CDC20 AURKA BUB1 PLK1 CDK1 CCNA2 TPX2 RRM2 TTK MELK UBE2C CENPF",
    ),
}
