"""Continuous ingestion through kills, a network partition, a full disk and a new model."""
