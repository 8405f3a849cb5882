"""The names that someone probably meant."""

from collections.abc import Iterable
from difflib import get_close_matches

from matcher.source.names.dotted import leaf_words

_SYNONYMS = [
    set(group.split())
    for group in (
        "transpose permute permute_dims", "concat concatenate cat", "astype cast",
        "linear dense", "expand_dims unsqueeze", "reshape view", "matmul dot mm bmm batch_matmul",
        "multiply mul", "subtract sub", "divide div", "power pow", "negative neg", "clip clamp",
        "max maximum", "min minimum", "take gather index_select", "silu swish",
        "broadcast_to expand", "strided_slice slice", "variance var", "const constant",
        "axis dim axes dims", "keepdims keepdim", "device ctx dev", "dtype out_dtype dtype_dict",
        "pool_size kernel_size", "epsilon eps", "padding pad pad_width", "shape size newshape",
        "mod module", "print show", "sync synchronize", "numpy asnumpy to_numpy", "script astext",
    )
]  # fmt: skip
"""One thing, as NumPy, PyTorch, Relay and Relax call it."""


def other_spellings(wrong: str, names: Iterable[str]) -> list[str]:
    """The names that differ only in capitals and underscores, and the synonyms."""
    synonyms = set().union(*(group for group in _SYNONYMS if wrong in group))
    others = [name for name in names if name != wrong]
    same = [name for name in others if _bare(name) == _bare(wrong)]
    same = [name for name in same if name[0] == wrong[0]] or same
    return same or [name for name in others if name in synonyms]


def nearest(wrong: str, names: Iterable[str]) -> list[str]:
    """The nearest names, best first: another spelling, a typo, or a word more or less."""
    others = [name for name in names if name != wrong]
    return (
        other_spellings(wrong, others)
        or get_close_matches(wrong, others, n=2, cutoff=0.82)
        or [name for name in others if _is_a_word_apart(_words(wrong), _words(name))][:3]
    )


def _bare(name: str) -> str:
    return name.replace("_", "").lower()


def _words(name: str) -> list[str]:
    return [word.lower() for word in leaf_words(name)]


def _is_a_word_apart(wrong: list[str], name: list[str]) -> bool:
    return name not in ([], ["get"]) and (name in (wrong[1:], wrong[:-1]) or name[:-1] == wrong)
