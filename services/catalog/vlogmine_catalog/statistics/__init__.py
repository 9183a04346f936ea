"""The figures by which the two papers describe their data sets."""
