"""Sphinx's settings. The build needs no network."""

import os
from importlib.util import find_spec

import pancfs
from pancfs import r

project = "pancfs"
release = pancfs.__version__
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]

html_theme = "furo"
html_show_copyright = False
myst_heading_anchors = 3

# Every build runs the tutorials. Each ends in a hidden cell that asserts what its prose claims.
nb_execution_mode = "force"
nb_execution_in_temp = True
nb_execution_timeout = 600
nb_execution_raise_on_error = True
nb_execution_show_tb = True
nb_merge_streams = True
# For the tutorials' kernels. Without ipywidgets they draw no progress bars, which a page has no use for.
os.environ["PYTHONWARNINGS"] = (
    'error::UserWarning,error::RuntimeWarning,ignore:install "ipywidgets",ignore:IProgress not found'
)
if not os.environ.get("CI"):
    if not find_spec("tensorflow"):
        nb_execution_excludepatterns = ["mori-2021.md", "tang-2021.md"]
    elif not r.has("edgeR", "limma", "glmnet", "survival"):
        nb_execution_excludepatterns = ["tang-2021.md"]

autodoc_default_options = {"members": True, "undoc-members": True}
autodoc_inherit_docstrings = False
autodoc_preserve_defaults = True
autodoc_typehints = "none"
napoleon_google_docstring = False
napoleon_use_ivar = True
napoleon_use_param = False
# A Returns section lists the fields written, in prose. By default its first line would be taken for a type.
napoleon_custom_sections = ["Returns"]
