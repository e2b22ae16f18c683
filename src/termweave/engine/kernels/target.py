"""What kernels are specialised for."""

import ctypes
import sys
from dataclasses import dataclass
from functools import cache

_BEST_FIRST = ("avx512vnni", "avx512bw", "avxvnni", "avx2", "i8mm", "dotprod")
# Each with its entry and bit in Linux's auxiliary vector (AT_HWCAP, AT_HWCAP2), and its name in macOS.
_ARM_FEATURES = {"dotprod": (16, 20, b"FEAT_DotProd"), "i8mm": (26, 13, b"FEAT_I8MM")}


@dataclass(frozen=True)
class Processor:
    features: frozenset[str]  # by LLVM's names
    triple: str

    @property
    def has_halves(self) -> bool:
        """Whether float16 converts in hardware: on every 64-bit Arm, and on x86 since F16C."""
        return "f16c" in self.features or "sse2" not in self.features

    @property
    def instructions(self) -> str:
        """The best instructions for products of bytes that this processor has."""
        return next((name for name in _BEST_FIRST if name in self.features), "portable")


@cache
def this_processor() -> Processor:
    from llvmlite import binding

    triple = binding.get_process_triple()
    if triple.startswith(("aarch64", "arm64")):
        return Processor(frozenset(name for name, signs in _ARM_FEATURES.items() if _arm_has(*signs)), triple)
    return Processor(frozenset(name for name, present in binding.get_host_cpu_features().items() if present), triple)


def _arm_has(entry: int, bit: int, name: bytes) -> bool:
    """The system is asked, since LLVM doesn't report these features."""
    if sys.platform == "darwin":
        present, size = ctypes.c_int(0), ctypes.c_size_t(ctypes.sizeof(ctypes.c_int))
        ask = ctypes.CDLL(None).sysctlbyname
        ask(b"hw.optional.arm." + name, ctypes.byref(present), ctypes.byref(size), None, ctypes.c_size_t(0))
        return bool(present.value)
    return sys.platform == "linux" and bool(ctypes.CDLL(None).getauxval(ctypes.c_ulong(entry)) >> bit & 1)


@dataclass(frozen=True)
class Target:
    processor: Processor
    head_width: int  # padded to whole vectors
    int8: bool

    @property
    def pairs_steps(self) -> bool:
        """See pairing.py. Wider tiles span several blocks, and VNNI has nothing to widen."""
        return self.int8 and self.processor.instructions == "avx2"

    @property
    def halves(self) -> bool:
        """Whether caches and embeddings are float16, which halves their memory traffic."""
        return self.int8 and self.processor.has_halves
