"""Names sounds from the evidence of a whole sound, against all else that was heard."""
