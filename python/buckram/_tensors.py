"""The tensors of PyTorch, JAX, Warp and all others that offer DLPack, as NumPy arrays."""

from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

_Other = TypeVar("_Other")

# DLPack's numbers for ordinary memory, and for the page-locked memory of CUDA and ROCm.
_HOST_DEVICES = (1, 3, 11)


class Tensor(Protocol):
    @property
    def __dlpack__(self) -> Any: ...


def _shared(tensor: Any) -> NDArray[Any]:
    kind, _ = tensor.__dlpack_device__()
    if kind not in _HOST_DEVICES:
        where = getattr(tensor, "device", f"a device of DLPack's type {int(kind)}")
        raise BufferError(f"it is on {where}; copy it to the host first, as with .cpu()")
    if "bfloat16" in str(getattr(tensor, "dtype", "")):
        raise BufferError("NumPy has no bfloat16; convert it to float32 first, as with .float()")
    array: NDArray[Any] = np.from_dlpack(tensor)
    # PyTorch may hold a negation back as a flag, which DLPack does not carry.
    return -array if hasattr(tensor, "is_neg") and tensor.is_neg() else array


def unwrapped(value: _Other, name: str) -> _Other | NDArray[Any]:
    """An array on a tensor's own memory, which it keeps alive. Anything else stays as it is."""
    if isinstance(value, np.ndarray) or not hasattr(value, "__dlpack__"):
        return value
    if getattr(value, "requires_grad", False) and hasattr(value, "detach"):
        raise TypeError(
            f"{name} requires grad, but no gradient passes through this call; "
            "give its .detach(), or see buckram.torch"
        )
    try:
        return _shared(value)
    except (BufferError, RuntimeError, TypeError, ValueError) as cause:
        refusal = TypeError(f"{name} cannot be read: {cause}")
    # Some libraries, such as JAX, hand out a copy of what they cannot share.
    try:
        array = np.asarray(value)
    except (RuntimeError, TypeError, ValueError):
        raise refusal from None
    if array.dtype.kind not in "fiub":
        raise refusal
    return array
