"""What is installed, and how to install what is not."""

from contextlib import suppress
from importlib import metadata
from threading import Thread

from pancfs._utils.errors import PancfsError, RUnavailableError
from pancfs.r.process import call, known_versions, problem

#: Each R package that pancfs can call, with its name in Debian and Ubuntu, if it has one.
PACKAGES = {
    "survival": "r-cran-survival",
    "glmnet": "r-cran-glmnet",
    "edgeR": "r-bioc-edger",
    "limma": "r-bioc-limma",
    "org.Hs.eg.db": "r-bioc-org.hs.eg.db",
    "GO.db": "r-bioc-go.db",
    "ChAMP": None,
}


def available() -> bool:
    """Whether R can be called. The first call starts it; later ones cost nothing."""
    return problem() is None


def _versions(packages: tuple[str, ...]) -> dict[str, str | None]:
    if unknown := [name for name in packages if name not in known_versions]:
        known_versions.update(zip(unknown, call("package_versions", names=unknown)["version"], strict=True))
    return {name: known_versions[name] for name in packages}


def has(*packages: str) -> bool:
    """Whether R can be called, and has all of ``packages``."""
    return available() and all(_versions(packages).values())


def prepare(*packages: str) -> None:
    """Start R and load these packages in the background. A failure shows when R is needed."""

    def load() -> None:
        with suppress(
            PancfsError, OSError, ValueError
        ):  # ValueError: the program ended, and closed the pipes
            if has(*packages):
                call("load_packages", names=list(packages))

    Thread(target=load, daemon=True).start()


def require(*packages: str, purpose: str = "This step") -> None:
    """Raise ``RUnavailableError``, naming the fix, unless R can be called and has all of ``packages``."""
    if reason := problem():
        raise RUnavailableError(f"{purpose} needs R. {reason}")
    if missing := [name for name, version in _versions(packages).items() if version is None]:
        for name in missing:  # look again next time: the user is about to install it
            known_versions.pop(name, None)
        quoted = ", ".join(f'"{name}"' for name in missing)
        fix = f'In R, run: install.packages("BiocManager"); BiocManager::install(c({quoted}))'
        debian = list(filter(None, map(PACKAGES.get, missing)))
        if len(debian) == len(missing):
            fix += f". Or, on Debian and Ubuntu: apt install {' '.join(debian)}"
        plural = "s" if len(missing) > 1 else ""
        raise RUnavailableError(f"{purpose} needs the R package{plural} {', '.join(missing)}. {fix}")


def versions() -> dict[str, str | None]:
    """The versions of ``"R"``, ``"rpy2"`` and each of ``PACKAGES``; None for what can't be used."""
    found = _versions(("base", *PACKAGES)) if available() else dict.fromkeys(("base", *PACKAGES))
    rpy2 = next((each.version for each in metadata.distributions(name="rpy2")), None)
    return {"R": found.pop("base"), "rpy2": rpy2, **found}
