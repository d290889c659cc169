"""Turns samples into answers. What it learns from labels can be rebuilt from their records."""
