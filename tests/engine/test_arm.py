"""The Arm kernels under an emulator. `.ci/arm` sets one up, and names its Python in `ARM_PYTHON`."""

import os
import pickle
import shlex
import subprocess

import numpy as np
import pytest
from support.kernels import ARM, HEAD_WIDTH, translations

from termweave.engine.kernels.compiler import machine_code
from termweave.engine.kernels.target import Target, this_processor


@pytest.mark.skipif("ARM_PYTHON" not in os.environ, reason="run .ci/arm")
def test_arm_computes_what_this_processor_does():
    for processor in ARM:  # into the cache, since compiling under the emulator takes minutes
        machine_code(Target(processor, HEAD_WIDTH, True))
    command = [*shlex.split(os.environ["ARM_PYTHON"]), "-m", "support.kernels"]
    detected, results = pickle.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    assert detected == {"dotprod", "i8mm"}
    assert list(results) == ["portable", "dotprod", "i8mm"]
    here = list(translations(this_processor()))
    for sums, translated in results.values():
        for found, expected in sums:
            np.testing.assert_array_equal(found, expected)
        assert translated == here
