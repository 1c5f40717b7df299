"""Theory of mind for human-agent teams."""
