"""Trains the heads, and applies them to what was mined before."""
