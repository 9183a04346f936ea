"""Writes a selection of clips as a data set. Start at `exporter.py`."""
