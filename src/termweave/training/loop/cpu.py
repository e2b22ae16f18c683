"""Settings of the process that make training on a CPU quicker."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager

import torch

_TRIM_THRESHOLD, _MMAP_MAX = -1, -4  # mallopt's parameters, from malloc.h


def has_bfloat16() -> bool:
    """Whether the CPU multiplies bfloat16 itself. Emulation is slower than float32, and older PyTorch doesn't say."""
    return hasattr(torch.cpu, "get_capabilities") and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


@contextmanager
def tuned_cpu() -> Iterator[None]:
    if platform.libc_ver()[0] == "glibc":
        # By default each large tensor is mapped afresh, and every step pays for faulting in its pages.
        library = ctypes.CDLL(None)
        library.mallopt(_MMAP_MAX, 0)
        library.mallopt(_TRIM_THRESHOLD, 1 << 30)
    torch.set_flush_denormal(True)  # a trained softmax is full of them, and each costs a hundred cycles
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
