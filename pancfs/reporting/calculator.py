"""The calculator: one offline page that scores patients. Its script takes every number from here."""

import base64
import hashlib
from importlib.resources import files
from pathlib import Path

from anndata import AnnData
from jinja2 import Environment, PackageLoader, StrictUndefined

import pancfs
from pancfs._utils.errors import InputError
from pancfs._utils.files import PathLike, atomic_file
from pancfs.data import covariates, events, reference
from pancfs.data.outcomes import DAYS_PER_YEAR
from pancfs.results.kinds import FittedSignature
from pancfs.signature import scale_checks
from pancfs.signature.clinical import FURTHEST_NUMBER, ClinicalModel
from pancfs.signature.linear import Calibration, RiskModel
from pancfs.signature.model import YEARS, Signature

_SCRIPTS = ("table", "values", "model", "page")
#: For each kind of measurement, the ways to enter it: a label, and how the script takes it to the log scale.
_UNITS = {
    "counts": {"CPM": "linear", "log2(CPM + 1)": "log"},
    "linear": {"linear values": "linear", "log2(value + 1)": "log"},
    "log": {"log2 values": "log"},
    "zscore": {"z-scores": "log"},
    "beta": {"beta values": "beta"},
}
_PANEL_UNITS = {
    "ct": {"Ct values": "ct"},
    "counts": {"raw counts": "linear"},
    "linear": {"linear values": "linear"},
    "log": {"log2 values": "log"},
}


def calculator(
    signature: Signature | AnnData, path: PathLike, *, title: str | None = None, overwrite: bool = False
) -> Path:
    """Write one offline HTML page that gives a patient's risk, risk group and survival curve.

    A collaborator types the gene values and covariates, or pastes a table, and needs only a web browser. The
    page is for research, and is not a clinical test.

    Parameters
    ----------
    signature
        A signature, or an AnnData that holds the result of ``tl.signature``.
    path, overwrite
        The file to write, and whether it may replace an earlier one.
    title
        The page's heading.

    Returns
    -------
    The path of the file.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.signature`:

    >>> pf.calculator(adata, "calculator.html", title="Simulated signature").name
    'calculator.html'
    """
    if not isinstance(signature, Signature):
        signature = FittedSignature.load(signature, "signature").signature
    if reason := why_no_calculator(signature):
        raise InputError(reason)
    folder = files(__package__) / "templates"
    script = "\n".join(
        [
            'const MODEL = JSON.parse(document.getElementById("model").textContent);',
            *((folder / f"calculator_{name}.js").read_text(encoding="utf-8") for name in _SCRIPTS),
        ]
    )
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template("calculator.html").render(
        title=title or f"A {len(signature.genes)}-gene signature of {signature.endpoint}",
        facts=_facts(signature),
        formula=signature.formula(),
        scale=signature.scale,
        units_note=_units_note(signature),
        replaced={} if signature.assay is None else signature.assay.replaced,
        gene_groups={"Genes": signature.genes, "Reference genes": _reference_genes(signature)},
        model=_model(signature),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        version=pancfs.__version__,
    )
    with atomic_file(path, overwrite=overwrite) as draft:
        draft.write_text(page, encoding="utf-8")
    return Path(path).expanduser()


def why_no_calculator(signature: Signature) -> str | None:
    """Why the signature can't score one patient from typed values, or None if it can."""
    if not signature.genes:
        return "There is nothing to calculate: no gene was selected."
    if signature.is_bare or signature.normalization.pooled:
        kind = "A formula" if signature.is_bare else "A signature from several cohorts"
        return (
            f"{kind} has no fixed scale, so it can't score one patient. Freeze it on an assay with "
            "signature.adapt(reference_tumours) (pancfs adapt), and make the calculator from the result."
        )
    return None


def _reference_genes(signature: Signature) -> list[str]:
    return [] if signature.assay is None else signature.assay.reference_genes


def _facts(signature: Signature) -> list[str]:
    facts = ["A formula fitted elsewhere"]
    if signature.given is None:
        facts = [f"Fitted on {signature.patients} patients, {signature.events} events ({signature.endpoint})"]
    if signature.assay is not None:
        facts.append(f"Adapted to {signature.assay.name} on {signature.assay.tumours} tumours")
    return facts


def _units_note(signature: Signature) -> str:
    assay = signature.assay
    whose = "training" if assay is None else "reference"
    sentences = [f"Use the platform and pipeline of the {whose} tumours."]
    if assay is not None and assay.reference_genes:
        sentences.append("Don't normalise the values: the page does that with the reference genes.")
        if assay.units == "ct":
            sentences.append('Write "Undetermined" for a well with no signal.')
    elif signature.normalization.units == "counts":
        sentences.append("CPM is per million reads over all genes. TPM, FPKM and a panel's counts won't do.")
    elif signature.normalization.units == "linear":
        sentences.append("The kind of value must match too: FPKM won't do for TPM.")
    return " ".join([*sentences, "A few genes can't reveal every wrong unit."])


def _model(signature: Signature) -> dict[str, object]:
    """What the page's script knows."""
    assay = signature.assay
    units, may_run_backwards = _UNITS[signature.normalization.units], True
    if assay is not None and assay.reference_genes:
        units, may_run_backwards = _PANEL_UNITS[assay.units], assay.units not in ("ct", "counts")
    return {
        "inputs": [*signature.genes, *_reference_genes(signature)],
        "units": [{"label": label, "kind": kind} for label, kind in units.items()],
        "scaling": "frozen" if assay is None else f"frozen on {assay.name}",
        "mean": signature.model.mean.tolist(),
        "sd": signature.model.sd.tolist(),
        "limits": {
            "typicalGene": scale_checks.furthest_typical_gene(len(signature.genes)),
            "risk": scale_checks.FURTHEST_RISK,
            "backwards": scale_checks.BACKWARDS if may_run_backwards else None,
            "firstCycle": reference.FIRST_CYCLE,
            "lastCycle": reference.LAST_CYCLE,
            "highestCycle": reference.HIGHEST_CYCLE,
        },
        "endpoint": signature.endpoint,
        "usable": signature.usable,
        "years": YEARS if signature.given is None else (),
        "genes": _cox(signature.model, signature.calibration),
        "clinical": None if signature.clinical is None else _clinical(signature.clinical),
        "patterns": {
            "missing": events.MISSING.pattern,
            "undetermined": reference.UNDETERMINED.pattern,
            "graded": covariates.GRADED.pattern,
            "sexes": covariates.SEXES,
            "roman": covariates.ROMAN,
        },
    }


def _cox(model: RiskModel, calibration: Calibration) -> dict[str, object]:
    """A risk score and its survival, with times in years."""
    return {
        "coefficients": model.coefficients.tolist(),
        "offset": model.offset,
        "cutoff": model.cutoff,
        "centre": model.centre,
        "spread": model.spread,
        "slope": calibration.slope,
        "times": (calibration.times / DAYS_PER_YEAR).tolist(),
        "hazard": calibration.hazard.tolist(),
        "longest": calibration.longest / DAYS_PER_YEAR,
    }


def _clinical(clinical: ClinicalModel) -> dict[str, object]:
    described, first = [], 0
    for coding in clinical.terms.codings:
        own = slice(first, first + max(len(coding.labels) - 1, 1))
        groups = {level: code for code, group in enumerate(coding.groups or ()) for level in group}
        levels = [{"name": level, "group": groups[level]} for level in sorted(groups)]
        described.append(
            {
                "name": coding.name,
                "levels": None if coding.groups is None else levels,
                "mean": clinical.terms.mean[own].tolist(),
                "scale": clinical.terms.scale[own].tolist(),
            }
        )
        first = own.stop
    return {"covariates": described, "cox": _cox(*clinical.combined), "furthest": FURTHEST_NUMBER}
