"""Seeds that come from what a task is, never from when or where it runs."""

import hashlib

import numpy as np

from pancfs._utils.errors import InputError

Rng = int | np.random.Generator | None


def resolve_seed(rng: Rng) -> int:
    """The seed to record for a user's ``rng``: a whole number as it is, else one drawn from it."""
    if rng is None or isinstance(rng, np.random.Generator):
        return int(np.random.default_rng(rng).integers(2**31))
    if not isinstance(rng, int | np.integer) or rng < 0:
        raise InputError(f"The seed must be a whole number from 0 up, or a NumPy Generator, not {rng!r}.")
    return int(rng)


def derive_seed(seed: int, *identity: str | int) -> int:
    """The 31-bit seed of one task, such as ``derive_seed(seed, "trial", 7)``."""
    digest = hashlib.sha256("/".join(map(str, (seed, *identity))).encode()).digest()
    return int.from_bytes(digest[:4]) >> 1
