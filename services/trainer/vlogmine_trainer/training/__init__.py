"""Challengers are fitted to a workspace's labels, judged, and promoted if they win."""
