"""Finds a workspace's servers, and opens its store and its index."""
