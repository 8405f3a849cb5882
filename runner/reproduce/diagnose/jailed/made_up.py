"""Inputs for an ONNX model: those that were given, and seeded guesses for the rest."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx

# A network that halves its image five times needs 32 or more, and speech needs thousands.
SIZES = (64, 224, 512, 16000, 32, 16, 1, 2, 3, 160000)
# The ranges of floats and of integers. None is the normal distribution.
RANGES = ((None, (1, 2)), ((0.1, 0.9), (0, 1)), ((0.1, 0.9), (1, 1)), ((1.1, 2.0), (0, 0)))
MOST_LAYOUTS = 12
MOST_VALUES = 4_000_000


def wanted_by(model: Any) -> list[Any]:
    weights = {each.name for each in model.graph.initializer}
    return [each for each in model.graph.input if each.name not in weights]


def read_inputs(model: Any, files: Sequence[str]) -> dict[str, Any]:
    """Read .npz, .npy and .pb files.

    A file that is not named after an input is matched by position.
    """
    names = [each.name for each in wanted_by(model)]
    given = {}
    for place, file in enumerate(map(Path, files)):
        name = file.stem if file.stem in names else "".join(names[place : place + 1])
        if file.suffix.lower() == ".npz":
            given.update(np.load(file))
        elif file.suffix.lower() == ".npy":
            given[name] = np.load(file)
        else:
            given[name] = onnx.numpy_helper.to_array(onnx.load_tensor(str(file)))
    return {name: given[name] for name in names if name in given}


def sizes_of(info: Any) -> list[int | str]:
    """A free size is given as its name. Exporters also write one as -1, 0, "?" or nothing."""
    tensor = info.type.tensor_type
    sizes = tensor.shape.dim if tensor.HasField("shape") else [onnx.TensorShapeProto.Dimension()]
    return [
        size.dim_value if size.dim_value > 0 else size.dim_param.strip("?") or f"{info.name}:{axis}"
        for axis, size in enumerate(sizes)
    ]


def guesses(model: Any, given: dict[str, Any], shapes: Any = None) -> Iterator[dict[str, Any]]:
    """Whole sets of inputs, the likeliest first. ``shapes`` settles the free sizes of some."""
    wanted = wanted_by(model)
    missing = [each for each in wanted if each.name not in given]
    known: dict[int | str, int] = {}
    for each in wanted:
        shape = np.shape(given[each.name]) if each.name in given else (shapes or {}).get(each.name)
        known.update(zip(sizes_of(each), shape or (), strict=False))
    for chosen in free_sizes([sizes_of(each) for each in missing], known):
        for floats, integers in RANGES if missing else RANGES[:1]:
            random, made = np.random.default_rng(0), dict(given)
            for each in missing:
                sizes = [size if isinstance(size, int) else chosen[size] for size in sizes_of(each)]
                dtype = onnx.helper.tensor_dtype_to_np_dtype(each.type.tensor_type.elem_type or 1)
                made[each.name] = seeded(random, sizes, np.dtype(dtype), floats, integers)
            yield {each.name: made[each.name] for each in wanted}


def free_sizes(shapes: list[list[Any]], known: dict[Any, int]) -> Iterator[dict[Any, int]]:
    """Guess values for the dynamic sizes. In each guess some are large, and the rest are 1 or 3."""
    axes = {size: axis for shape in shapes for axis, size in enumerate(shape)}
    free = [size for size in axes if isinstance(size, str) and size not in known]
    batches = {shape[0] for shape in shapes if len(shape) > 1}
    channels = {shape[1] for shape in shapes if len(shape) == 4} - batches
    likely = [size for size in free if size not in batches]
    subsets = (itertools.combinations(likely, count) for count in range(len(likely), 0, -1))
    layouts = list(itertools.islice(itertools.chain(*subsets), MOST_LAYOUTS)) or [()]
    layouts += [(size,) for size in free]
    seen = []
    for size, long, colours in itertools.product(SIZES, layouts, (3, 1)):
        short = {name: colours if name in channels else 1 for name in free}
        chosen = known | short | dict.fromkeys(long, size)
        values = sum(math.prod(chosen.get(each, each) for each in shape) for shape in shapes)
        if chosen not in seen and (values <= MOST_VALUES or not long):
            seen.append(chosen)
            yield chosen


def seeded(random: Any, shape: Sequence[int], dtype: Any, floats: Any, integers: Any) -> Any:
    if dtype.kind in "iu":  # It may be an index or a divisor, unless it is a byte of an image.
        low, high = (1, 99) if dtype.itemsize == 1 and integers[1] > 1 else integers
        return np.asarray(random.integers(low, high + 1, shape)).astype(dtype)
    values = np.asarray(random.uniform(*floats, shape) if floats else random.standard_normal(shape))
    if dtype.kind == "b":
        return np.asarray(values > 0.5)
    return values.astype(str).astype(object) if dtype.kind == "O" else values.astype(dtype)
