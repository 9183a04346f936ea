"""The crawler's database, and the reports that are read from it."""
