"""The signature file. A change to its layout takes a new version, and a migration in ``decode``."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from pancfs._utils.errors import InputError
from pancfs.data.covariates import Coding, Terms
from pancfs.data.endpoints import UNNAMED
from pancfs.data.normalization import Normalization
from pancfs.data.reference import STATED_UNITS
from pancfs.data.units import UNITS
from pancfs.signature.assay import Assay
from pancfs.signature.clinical import ClinicalModel, CoxModel
from pancfs.signature.formula import Formula
from pancfs.signature.linear import Calibration, RiskModel

FORMAT, VERSION = "pancfs-signature", 2
_PROVENANCE = ("endpoint", "method", "settings", "seed", "patients", "events", "versions")


def encode(parts: dict[str, Any]) -> str:
    """A signature's attributes as JSON, one top-level field a line, the long ones last."""
    model, calibration, anchors = parts["model"], parts["calibration"], parts["anchors"]
    normalization: Normalization = parts["normalization"]
    library = normalization.library
    fields = {
        "format": FORMAT,
        "format_version": VERSION,
        "genes": model.genes,
        "coefficients": model.coefficients,
        "cutoff": model.cutoff,
        **{name: parts[name] for name in _PROVENANCE},
        "training": {"mean": model.mean, "sd": model.sd, "risk_mean": model.centre, "risk_sd": model.spread},
        "slope": calibration.slope,
        "baseline_hazard": {
            "longest": calibration.longest,
            "days": calibration.times,
            "cumulative": calibration.hazard,
        },
        "preprocessing": {
            "units": normalization.units,
            "pooled": normalization.pooled,
            "anchors": {"genes": anchors.index, "mean": anchors["mean"], "sd": anchors["sd"]},
            "library": None
            if library is None
            else {gene: float(f"{share:.3g}") for gene, share in library.items()},
        },
    }
    if (names := parts["other_names"]) is not None:
        fields["other_names"] = names.reset_index(names="genes").to_dict("list")
    if (clinical := parts["clinical"]) is not None:
        fields["clinical"] = _clinical_fields(clinical)
    if (given := parts["given"]) is not None:
        fields["formula"] = {"standardized": given.standardized, "averaged": given.averaged}
    if (profile := parts["profile"]) is not None:
        fields["profile"] = profile.reset_index(names="parts").to_dict("list")
    if (stand_ins := parts["stand_ins"]) is not None:
        fields["stand_ins"] = stand_ins.to_dict("list")
    if (assay := parts["assay"]) is not None:
        fields |= {"assay": vars(assay), "offset": model.offset}
    lines = (f'  "{name}": {to_json(value)}' for name, value in fields.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def to_json(value: object) -> str:
    return json.dumps(value, default=lambda array: array.tolist(), allow_nan=False, ensure_ascii=False)


def decode(text: str | bytes, source: str) -> dict[str, Any]:
    """A signature's attributes from JSON."""
    try:
        fields = json.loads(text)
        if fields["format"] != FORMAT:
            raise ValueError(f"its format is {fields['format']!r}")
        if fields["format_version"] > VERSION:
            raise ValueError(f"its format version {fields['format_version']} needs a newer pancfs")
        if fields["format_version"] == 1:
            fields["endpoint"] = UNNAMED
        return _parts(fields)
    except (ValueError, KeyError, TypeError) as error:
        reason = f"it lacks the field {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{source} can't be read as a pancfs signature: {reason}.") from error


def _parts(fields: dict[str, Any]) -> dict[str, Any]:
    training, hazard, steps = fields["training"], fields["baseline_hazard"], fields["preprocessing"]
    genes = pd.Index(fields["genes"], dtype=object, name="gene")
    coefficients, mean, sd = _numbers(len(genes), fields["coefficients"], training["mean"], training["sd"])
    cutoff, centre, spread, slope, longest = _numbers(
        5, [fields["cutoff"], training["risk_mean"], training["risk_sd"], fields["slope"], hazard["longest"]]
    )[0].tolist()
    days, cumulative = _numbers(len(hazard["days"]), hazard["days"], hazard["cumulative"])
    if steps["units"] not in UNITS:
        raise ValueError(f"its units are {steps['units']!r}")
    if genes.has_duplicates:
        raise ValueError(f"it names {genes[genes.duplicated()][0]} twice")
    anchors = pd.DataFrame(steps["anchors"]).set_index("genes")
    _require_positive(sd, spread, *_numbers(len(anchors), anchors["mean"], anchors["sd"])[1:])
    assay = Assay(**fields["assay"]) if "assay" in fields else None
    if assay is not None and assay.units not in STATED_UNITS:
        raise ValueError(f"its assay's units are {assay.units!r}")
    offset = 0.0 if assay is None else _numbers(1, [fields["offset"]])[0].item()
    library = None if steps["library"] is None else pd.Series(steps["library"], dtype=float)
    names = (
        pd.DataFrame(fields["other_names"], dtype=object).set_index("genes")
        if "other_names" in fields
        else None
    )
    return {
        "other_names": names,
        "assay": assay,
        "profile": pd.DataFrame(fields["profile"]).set_index("parts") if "profile" in fields else None,
        "stand_ins": pd.DataFrame(fields["stand_ins"]) if "stand_ins" in fields else None,
        "clinical": _clinical_model(fields["clinical"]) if "clinical" in fields else None,
        "given": Formula(pd.Series(coefficients, genes), **fields["formula"])
        if "formula" in fields
        else None,
        "model": RiskModel(genes, coefficients, mean, sd, cutoff, centre, spread, offset),
        "calibration": _calibration(slope, days, cumulative, longest),
        "normalization": Normalization(steps["units"], library, steps["pooled"]),
        "anchors": anchors,
        **{name: fields[name] for name in _PROVENANCE},
    }


def _clinical_fields(clinical: ClinicalModel) -> dict[str, object]:
    def cox(fitted: CoxModel) -> dict[str, object]:
        model = {name: value for name, value in vars(fitted.model).items() if name not in ("genes", "offset")}
        return {"model": model, "calibration": vars(fitted.calibration)}

    return {
        "covariates": [{"name": coding.name, "levels": coding.groups} for coding in clinical.terms.codings],
        "mean": clinical.terms.mean,
        "scale": clinical.terms.scale,
        "alone": cox(clinical.alone),
        "combined": cox(clinical.combined),
    }


def _clinical_model(fields: dict[str, Any]) -> ClinicalModel:
    def cox(part: dict[str, Any], size: int) -> CoxModel:
        model, hazard = part["model"], part["calibration"]
        arrays = _numbers(size, model["coefficients"], model["mean"], model["sd"])
        times, cumulative = _numbers(len(hazard["times"]), hazard["times"], hazard["hazard"])
        _require_positive(model["spread"])
        return CoxModel(
            RiskModel(
                pd.RangeIndex(size),
                arrays[0],
                arrays[1],
                arrays[2],
                model["cutoff"],
                model["centre"],
                model["spread"],
            ),
            _calibration(hazard["slope"], times, cumulative, hazard["longest"]),
        )

    codings = tuple(
        Coding(each["name"], None if each["levels"] is None else tuple(map(tuple, each["levels"])))
        for each in fields["covariates"]
    )
    size = len(fields["mean"])
    terms = Terms(codings, *_numbers(size, fields["mean"], fields["scale"]))
    _require_positive(terms.scale)
    return ClinicalModel(terms, cox(fields["alone"], size), cox(fields["combined"], size + 1))


def _calibration(slope: float, days: np.ndarray, cumulative: np.ndarray, longest: float) -> Calibration:
    if slope < 0 or (np.diff(cumulative, prepend=0) < 0).any() or (np.diff(days, prepend=0) < 0).any():
        raise ValueError("its slope or hazard is negative, or its days are out of order")
    return Calibration(slope, days, cumulative, longest)


def _require_positive(*deviations: np.ndarray | float) -> None:
    if not (np.hstack(deviations) > 0).all():
        raise ValueError("a standard deviation is not above 0")


def _numbers(length: int, *lists: Sequence[float]) -> list[np.ndarray]:
    arrays = [np.asarray(values, dtype=float) for values in lists]
    if any(array.shape != (length,) or not np.isfinite(array).all() for array in arrays):
        raise ValueError("a number is missing, or its lists differ in length")
    return arrays
