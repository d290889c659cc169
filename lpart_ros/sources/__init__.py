"""Bags, data sets and label files, as streams of messages."""
