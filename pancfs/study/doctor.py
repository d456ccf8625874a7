"""What works on this machine, and how to mend what does not."""

import platform
from typing import NamedTuple

import pancfs
from pancfs import r
from pancfs._utils.errors import MissingLibraryError, RUnavailableError
from pancfs._utils.libraries import require_libraries

_USES = {
    "survival": "Cox tables",
    "glmnet": "the LASSO baseline",
    "edgeR": "differential expression",
    "limma": "differential methylation",
    "org.Hs.eg.db": "GO enrichment",
    "GO.db": "GO enrichment",
    "ChAMP": "differential methylation by ChAMP itself (limma fits the same model)",
}


class Check(NamedTuple):
    """One part, whether the main job needs it, whether it works, and its version or the fix."""

    part: str
    required: bool
    ok: bool
    detail: str


def _check_tensorflow() -> Check:
    try:
        require_libraries("tensorflow", purpose="Optional: only training the published neural networks")
        from pancfs.nn.backend import describe

        samples = pancfs.datasets.simulate(6, 6, 50, 5)
        pancfs.tl.select(samples, groupby="tissue", method="selection_layer", trials=1, epochs=2, hidden=4)
    except MissingLibraryError as error:
        return Check("TensorFlow", False, False, str(error))
    except Exception as error:  # a broken install can fail in any way
        advice = "The default method works without it. To mend it, install pancfs in a new environment."
        return Check("TensorFlow", False, False, f"It is installed, but failed: {error}. {advice}")
    return Check("TensorFlow", False, True, describe())


def doctor() -> list[Check]:
    """Check the installation: train a small network, start R and look for each R package.

    Returns
    -------
    One entry for each part: its name (``part``), whether the default method needs it (``required``), whether
    it works (``ok``), and its version or how to mend it (``detail``).

    Examples
    --------
    >>> for check in pf.doctor():
    ...     print(check.part, check.ok, check.detail)
    """
    checks = [Check("pancfs", True, True, f"{pancfs.__version__}, on Python {platform.python_version()}")]
    checks.append(_check_tensorflow())
    versions = r.versions()
    try:
        r.require(purpose="Each step from LASSO to edgeR")
    except RUnavailableError as error:
        return [*checks, Check("R", False, False, str(error))]
    checks.append(Check("R", False, True, f"{versions['R']}, through rpy2 {versions['rpy2']}"))
    for package, use in _USES.items():
        try:
            r.require(package, purpose=use[0].upper() + use[1:])
            checks.append(Check(package, False, True, f"{versions[package]}, for {use}"))
        except RUnavailableError as error:
            checks.append(Check(package, False, False, str(error)))
    return checks
