"""What kernels are specialised for."""

from dataclasses import dataclass
from functools import cache


@dataclass(frozen=True)
class Processor:
    features: frozenset[str]

    @property
    def has_halves(self) -> bool:
        """Whether float16 converts in hardware: on every 64-bit Arm, and on x86 since F16C."""
        return "f16c" in self.features or "sse2" not in self.features

    @property
    def instructions(self) -> str:
        """The best instructions for products of bytes that this processor has."""
        return next(
            (name for name in ("avx512vnni", "avx512bw", "avxvnni", "avx2") if name in self.features), "portable"
        )


@cache
def this_processor() -> Processor:
    from llvmlite import binding

    return Processor(frozenset(name for name, present in binding.get_host_cpu_features().items() if present))


@dataclass(frozen=True)
class Target:
    processor: Processor
    head_width: int  # padded to whole vectors
    int8: bool

    @property
    def halves(self) -> bool:
        """Whether caches and embeddings are float16, which halves their memory traffic."""
        return self.int8 and self.processor.has_halves
