"""Minds that infer what a partner believes."""
