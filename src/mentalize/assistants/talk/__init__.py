"""Speakers for the kitchen: whether, when and what an assistant tells the other cooks."""
