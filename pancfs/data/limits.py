"""How much input pancfs takes. Each limit is well above any real cohort."""

import psutil

from pancfs._utils.errors import InputError

MOST_SAMPLES = 100_000
MOST_FEATURES = 2_000_000
MOST_VALUES = 2_000_000_000
LONGEST_LINE = 50_000_000  # characters
MOST_TEXT_CELLS = 50_000_000  # of a clinical table or a workbook, which are held as text
MOST_EXPANSION = 200  # times a compressed file's size; real tables expand 2 to 20 times
ANY_EXPANSION = 100_000_000  # bytes that a file may expand to, however small it is
COPIES = 2.5  # of the float32 matrix, at the peak of reading it


def check_size(source: str, rows: int, columns: int) -> None:
    """Refuse a matrix, either way round, that is past the limits or that this machine can't hold."""
    size = f"{source} has at least {rows:,} × {columns:,} values"
    if max(rows, columns) > MOST_FEATURES or rows * columns > MOST_VALUES:
        raise InputError(
            f"{size}; the limits are {MOST_FEATURES:,} genes or probes and {MOST_VALUES:,} values. "
            "Keep fewer genes or samples; sum single cells by patient."
        )
    check_memory(size, COPIES * 4 * rows * columns)


def check_memory(what: str, needed: float) -> None:
    """Refuse what needs more bytes than the machine has, or than this process is allowed."""
    memory = psutil.virtual_memory().total
    if hasattr(psutil, "RLIMIT_AS") and (cap := psutil.Process().rlimit(psutil.RLIMIT_AS)[0]) > 0:
        memory = min(memory, cap)
    if needed > memory:
        raise InputError(
            f"{what}, which need {needed / 1e9:.1f} GB, but this machine has {memory / 1e9:.1f} GB. "
            "Keep fewer genes or samples."
        )


def check_expansion(source: str, unpacked: int, packed: int) -> None:
    """Refuse a small file that unpacks to far more bytes than measurements do."""
    if unpacked > max(ANY_EXPANSION, MOST_EXPANSION * packed):
        raise InputError(
            f"{source} expands from {packed / 1e6:.1f} MB to at least {unpacked / 1e6:,.0f} MB; the limit is "
            f"{MOST_EXPANSION} times its size. If it does hold measurements, save them uncompressed."
        )


def check_samples(source: str, samples: int) -> None:
    if samples > MOST_SAMPLES:
        raise InputError(
            f"{source} has {samples:,} samples; the limit is {MOST_SAMPLES:,}. Sum single cells by patient."
        )


def check_text_cells(source: str, cells: int, rows: int = 0) -> None:
    if rows > MOST_FEATURES:
        raise InputError(f"{source} has over {MOST_FEATURES:,} rows, which is the limit. Keep fewer rows.")
    if cells > MOST_TEXT_CELLS:
        raise InputError(
            f"{source} has over {MOST_TEXT_CELLS:,} cells, the limit for a clinical table or a workbook. "
            "Keep fewer columns, or save an expression matrix as text or Parquet."
        )
