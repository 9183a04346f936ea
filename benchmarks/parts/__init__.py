"""The parts of `make bench`. Each has `run(bench)`, which gives rows of the table."""
