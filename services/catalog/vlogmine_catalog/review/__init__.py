"""People's review of clips: the questions, their queue, and what the answers show."""
