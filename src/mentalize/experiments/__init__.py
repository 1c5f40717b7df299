"""Loops that run agents in a world, and the comparisons made of them."""
