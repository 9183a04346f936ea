"""The one way to the web, for httpx and yt-dlp: paced, guarded and bounded."""
