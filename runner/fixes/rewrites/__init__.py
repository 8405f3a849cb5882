"""The rewrites, which apply a case's fix to any snippet that has the fault."""
