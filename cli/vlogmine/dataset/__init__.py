"""Reads the mined clips: search, figures, exports and the web pages."""
