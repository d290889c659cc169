"""Reproduces the two papers: each has a module that plans its trials and reports on them."""
