"""Erases a video or an uploader."""
