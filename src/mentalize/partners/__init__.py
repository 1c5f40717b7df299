"""Models of how a person acts."""
