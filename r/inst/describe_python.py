"""Print this Python's version, whether it has a shared library for R to load, and its library folder."""

import glob
import os
import sys
import sysconfig

version = ".".join(map(str, sys.version_info[:2]))
folders = filter(None, map(sysconfig.get_config_var, ("LIBDIR", "LIBPL")))
patterns = [f"{folder}/libpython{version}*.{kind}" for folder in folders for kind in ("so*", "dylib")]
print(version)
print(os.name == "nt" or any(map(glob.glob, patterns)))
print(sysconfig.get_config_var("LIBDIR") or "")
