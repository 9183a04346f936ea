"""From what a user names to finished videos: `mine`, `submit`, `retry` and `crawl`."""
