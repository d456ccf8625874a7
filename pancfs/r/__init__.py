"""The one door to R: the functions of ``scripts/*.R``, run by rpy2 in a child process on plain arrays."""

from pancfs.r.packages import PACKAGES, available, has, prepare, require, versions
from pancfs.r.process import call, stop

__all__ = ["PACKAGES", "available", "call", "has", "prepare", "require", "stop", "versions"]
