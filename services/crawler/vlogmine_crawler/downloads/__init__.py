"""Brings a remote video into the store, within the limits of size, time and disk."""
