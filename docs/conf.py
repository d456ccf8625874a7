"""Sphinx's settings. The build needs no network."""

import pancfs

project = "pancfs"
release = pancfs.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]

html_theme = "furo"
html_show_copyright = False
myst_heading_anchors = 3

autodoc_default_options = {"members": True, "undoc-members": True}
autodoc_inherit_docstrings = False
autodoc_preserve_defaults = True
autodoc_typehints = "none"
napoleon_google_docstring = False
napoleon_use_ivar = True
napoleon_use_param = False
# A Returns section lists the fields written, in prose. By default its first line would be taken for a type.
napoleon_custom_sections = ["Returns"]
