"""From an error to a verdict on the cases, and to the reports of the same fault.

`matcher` tries a case's templates first (`exact`), then its wording and meaning (`near`).
"""
