"""Minds that infer what a partner is going for."""
