"""The workspace's store, and what lies where in it."""
