"""The pages that `ui` serves."""
