"""Teach a robot by naming what it sees or hears."""
