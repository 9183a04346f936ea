"""Which candidate is downloaded next, and what the finished ones teach."""
