"""Recognises scenes and things in pictures, with an encoder that gives patches."""
