from collections import Counter


def describe_counts(counts: Counter[str]) -> str:
    """What a command did, such as "2 added, 1 updated"."""
    return ", ".join(f"{count} {result}" for result, count in sorted(counts.items()))
