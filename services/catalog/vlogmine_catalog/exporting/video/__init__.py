"""Cuts clips out of a video as MP4 files. Start at `cutting.py`."""
