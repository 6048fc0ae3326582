"""Sphinx's settings for `make docs`."""

project = html_title = "cyclopean"
copyright = "The cyclopean authors"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme = "furo"

myst_heading_anchors = 3
default_role = "code"  # docstrings quote names as Markdown does
autodoc_default_options = {"members": True, "imported-members": True}
autodoc_preserve_defaults = True
# As plain lists, since one entry often describes several names.
napoleon_use_param = False
napoleon_custom_sections = [("Attributes", "params_style")]
python_maximum_signature_line_length = 88
smartquotes = False  # they would turn an option's two hyphens into a dash
