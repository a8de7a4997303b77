"""Talking to other programs: UCI, GTP, and playing on a clock."""
