"""The run-length masks of the channel `annotations`, which are COCO's."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

MORE, SIGN, DIGIT = 0x20, 0x10, 0x1F


def _run_lengths(text: str) -> list[int]:
    """A number has five bits to a letter. From the fourth on, it adds to the last but one."""
    lengths: list[int] = []
    number = shift = 0
    for letter in text:
        bits = ord(letter) - ord("0")
        number |= (bits & DIGIT) << shift
        shift += 5
        if not bits & MORE:
            number -= 1 << shift if bits & SIGN else 0
            lengths.append(number + (lengths[-2] if len(lengths) > 2 else 0))
            number = shift = 0
    return lengths


def decode_mask(mask: Mapping[str, Any]) -> NDArray[np.bool_]:
    """An annotation's `mask` or `full_mask`, as height x width booleans."""
    height, width = mask["size"]
    lengths = _run_lengths(mask["counts"])
    by_columns = np.repeat(np.arange(len(lengths)) % 2 == 1, lengths)
    return np.ascontiguousarray(by_columns.reshape(width, height).T)
