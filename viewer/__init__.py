"""Pages: their templates, scripts and styles."""
