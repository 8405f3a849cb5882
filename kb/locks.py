"""Locks that hold across processes and machines."""

import pglock


def lock(name: str) -> None:
    """Wait for a lock that is held until this transaction ends."""
    pglock.advisory(name, xact=True).acquire()
