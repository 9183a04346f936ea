"""The worker processes of this machine: how many there are, and what they run."""
