"""Libraries that pancfs installs only on the computers that they are built for."""

from importlib.util import find_spec

from pancfs._utils.errors import MissingLibraryError

_ADVICE = {
    "tensorflow": (
        "TensorFlow, which is not installed. It comes with pancfs on Linux, Windows and Apple-silicon Macs "
        "(with an arm64 Python), where installing pancfs again restores it. There is none for Intel Macs. "
        "The default method works without it."
    )
}


def require_libraries(*names: str, purpose: str) -> None:
    """Raise ``MissingLibraryError`` unless all are installed. None of them is imported."""
    for name in names:
        if find_spec(name) is None:
            advice = _ADVICE.get(name, f"the Python package {name}, which is not installed.")
            raise MissingLibraryError(f"{purpose} needs {advice}")
