"""The GPU's decoding runs on a CPU too, where only the recording of its steps is left out."""

import numpy as np
import pytest
import torch
from support.checkpoints import TOY_LAYOUTS, toy_checkpoint

from termweave.decoding import Source, Step, table_of
from termweave.models.gpu import GpuModel
from termweave.models.loading import load_model

NEEDS_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=NEEDS_GPU)])
@pytest.mark.parametrize("layout", TOY_LAYOUTS)
def test_steps_agree_with_a_full_pass_as_sentences_join_and_buffers_grow_and_shrink(layout, device):
    checkpoint, rng = toy_checkpoint(**TOY_LAYOUTS[layout]), np.random.default_rng(0)
    reference = load_model(checkpoint)

    def sources(*lengths):
        return [Source(tuple(rng.integers(3, 30, length).tolist()), (1,)) for length in lengths]

    rows = [(source, None) for source in sources(3, 9)]
    decoding = GpuModel(load_model(checkpoint).to(device)).start([source for source, _ in rows], 1)
    joining = {2: sources(40), 5: sources(*[4] * 20), 18: sources(2, 5), 21: sources(3)}
    for number, count in enumerate([2, 5, 4, 6, 6, 30, 50, 9, *[3] * 12, 2, 2, 2]):
        if new := joining.get(number):
            decoding.join(new)
            rows += [(source, None) for source in new]
        # The first row lives on to outgrow the window, and then leaves it to young ones.
        parents = np.sort([0 if number < 20 else len(rows) - 1, *rng.integers(0, len(rows), count - 2), len(rows) - 1])
        rows = [
            (source, () if past is None else (*past, int(rng.integers(3, 30))))
            for source, past in map(rows.__getitem__, parents)
        ]
        tokens = np.int32([(1, *past)[-1] for _, past in rows])
        scores = decoding.step(Step(np.int32(parents), tokens, 2, table_of([[21]] * count), table_of([()] * count)))
        expected = reference.score([source for source, _ in rows], [(*past, 21) for _, past in rows])
        np.testing.assert_allclose(scores.wanted[:, 0], [one.log_probs[-1] for one in expected], atol=1e-3)
        for found, one in zip(scores.attention, expected, strict=True):
            own = one.attention[1, -1]
            np.testing.assert_allclose(found, np.pad(own, (0, len(found) - len(own))), atol=1e-4)
