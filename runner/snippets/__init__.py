"""Repairs that make a pasted snippet run."""
