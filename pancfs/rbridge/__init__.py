"""The one door to R: the functions of ``r/*.R``, run by rpy2 in a child process on plain arrays."""

from pancfs.rbridge.packages import PACKAGES, available, has, require, versions
from pancfs.rbridge.process import call, stop

__all__ = ["PACKAGES", "available", "call", "has", "require", "stop", "versions"]
