"""What a processor's kernels compute. As a program, it saves that for each of Arm's instruction sets."""

import pickle
import sys

import numpy as np
from support.checkpoints import TOY_LAYOUTS, toy_checkpoint

from termweave.decoding import Source
from termweave.engine.kernels import compiler, products
from termweave.engine.kernels.target import Processor, Target, this_processor
from termweave.engine.loading import load_engine
from termweave.engine.network import step_orders
from termweave.engine.packing import by_input, pack_linear, quantise_weights
from termweave.search.beam import search
from termweave.search.jobs import Job, Settings

ARM = [Processor(frozenset(names), "aarch64-unknown-linux-gnu") for names in ([], ["dotprod"], ["dotprod", "i8mm"])]
HEAD_WIDTH = 16  # of the toy models, padded


def multiply(processor, levels, matrix, sparse):
    """With a step of 1 and the scales divided out, the results are the integer sums."""
    arrays = dict(pack_linear("w", matrix, np.zeros(len(matrix), np.float32), int8=True))
    weights, columns = arrays["w.weight"], arrays["w.columns"]
    columns[1] = 1
    (rows, inputs), outputs = levels.shape, len(matrix)
    y, ranges = np.zeros((rows, outputs), np.float32), np.tile(np.float32([1, 0]), (rows, 1))
    extra = (
        (np.ascontiguousarray(by_input(weights)), np.zeros((rows, products.list_size(inputs)), np.int32))
        if sparse
        else (None, None)
    )
    target = Target(processor, HEAD_WIDTH, True)
    program, orders = compiler.Program(compiler.load_library(target)), step_orders(target, weights)
    program.add(products.multiply, levels, ranges, inputs, weights, orders, columns, outputs, y, 0, -np.inf, *extra)
    program.run(rows)
    return y


def extreme_products(processor):
    """Pairs of the kernel's sums and the true ones, for tiles of every height."""
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(128, 192)).astype(np.float32)
    matrix[0], matrix[1], matrix[2, :2] = 1, -1, (50, 50)
    integers = quantise_weights(matrix)[0].T.astype(np.int64)
    worst = np.uint8(255) * np.vstack([integers.T > 0, integers.T < 0])  # for each output
    yield multiply(processor, worst, matrix, False), worst @ integers
    for rows in (1, 2, 3, 4, 5, 13):
        levels = rng.integers(0, 256, (rows, 192), np.uint8)
        levels[0] = 255
        few = levels * (rng.random(levels.shape) < 0.04)
        few[0] = 255 * (rows > 12)  # the longest list, among rows that are sparse enough together
        for x, sparse in ((levels, False), (levels, True), (few, True)):
            yield multiply(processor, x, matrix, sparse), x @ integers


def translations(processor):
    """Beam search with each toy model: the tokens, the score and the attention."""
    rng = np.random.default_rng(0)
    jobs = [Job(Source(tuple(rng.integers(3, 40, length).tolist()), (1,)), 2, 8) for length in (2, 7, 19)]
    for layout in TOY_LAYOUTS.values():
        engine = load_engine(toy_checkpoint(**layout), processor=processor, stored=False)
        for [best] in search(engine, jobs, Settings(), np.zeros(0, bool)):
            yield best.tokens, best.score, best.attention.tolist()


if __name__ == "__main__":
    results = {one.instructions: (list(extreme_products(one)), list(translations(one))) for one in ARM}
    pickle.dump((this_processor().features, results), sys.stdout.buffer)
