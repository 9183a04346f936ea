"""Finds clips by a text, or by their likeness to a clip."""

from vlogmine_catalog.search.ranking import EmbedTexts, Search

__all__ = ["EmbedTexts", "Search"]
