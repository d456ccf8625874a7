"""From files, as users have them, to AnnData."""

from pancfs.io._read import read

__all__ = ["read"]
