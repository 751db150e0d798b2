"""Users' lists, arrays and tensors as NumPy arrays, and back."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray


def is_tensor(values: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(values, torch.Tensor)


def to_numpy(values: Any, name: str) -> NDArray[Any]:
    if is_tensor(values):
        if values.device.type != "cpu":
            raise ValueError(f"{name} must be on the CPU, not on {values.device}")
        return np.asarray(values.detach().numpy())
    try:
        return np.asarray(values)
    except ValueError:
        _name_ragged_row(values, name)
        raise


def _name_ragged_row(rows: Any, name: str) -> None:
    for row, values in enumerate(rows):
        try:
            shape = np.shape(values)
        except ValueError:
            raise ValueError(f"{name}: row {row} has ragged frames") from None
        if shape != np.shape(rows[0]):
            raise ValueError(
                f"{name}: row {row} has shape {shape} and row 0 {np.shape(rows[0])}; pad them"
            ) from None


def like(original: object, array: NDArray[Any]) -> Any:
    """`array`, as a tensor if `original` is one."""
    return sys.modules["torch"].from_numpy(array) if is_tensor(original) else array


def unsigned(values: Any, name: str, dtype: type[np.unsignedinteger[Any]]) -> NDArray[Any]:
    """A contiguous array of whole numbers that fit `dtype`."""
    if type(values) is np.ndarray and values.dtype == dtype:
        return np.ascontiguousarray(values)
    array = to_numpy(values, name)
    if array.size and array.dtype.kind not in "iu":
        raise ValueError(f"{name} must be integers, not {array.dtype}")
    result = np.ascontiguousarray(array, dtype)
    if array.dtype != dtype and (wrong := (array < 0) | (array != result)).any():
        place = np.argwhere(np.atleast_1d(wrong))[0]
        raise ValueError(f"{name}: row {place[0]} holds {array[wrong][0]}, which is out of range")
    return result
