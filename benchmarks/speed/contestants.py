"""The programs that are timed. Each runs in a process of its own, so that its peak memory is its own."""

import multiprocessing
import os
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

Translate = Callable[[Sequence[Any]], list[Any]]
BEAM = 4


def termweave(
    model: str, source: str, target: str, shortcuts: bool = True, terms: str = "auto", beam: int = BEAM
) -> Translate:
    """A line is a text, or a text and its terms."""
    from termweave import Glossary, Translator

    translator = Translator.load(model, source=source, target=target, shortcuts=shortcuts)

    def translate(lines: Sequence[Any]) -> list[str]:
        texts = (line if isinstance(line, str) else line[0] for line in lines)
        glossaries = (None if isinstance(line, str) else Glossary(line[1]) for line in lines)
        return [result.text for result in translator.stream(texts, glossaries, terms=terms, beam=beam)]

    return translate


def other_version(sources: Path, cache: Path, *model: str) -> Translate:
    for name in [name for name in sys.modules if name.partition(".")[0] == "termweave"]:
        del sys.modules[name]
    sys.path.insert(0, str(sources))
    os.environ["TERMWEAVE_CACHE"] = str(cache)
    translate = termweave(*model)
    assert Path(sys.modules["termweave"].__file__).is_relative_to(sources)
    return translate


def marian(folder: Path, shape: str, batch: int) -> Translate:
    """Greedy, on one thread. Its shortlist is the union of a batch's, so a larger batch isn't always faster."""
    import pymarian

    vocabulary, shortlist = folder / "vocab.spm", next((folder / shape).glob("lex.*"))
    return pymarian.Translator(
        f"--models {folder / shape}-marian.bin --vocabs {vocabulary} {vocabulary} --shortlist {shortlist}"
        f" --beam-size 1 --mini-batch {batch} --maxi-batch 1000 --maxi-batch-sort src"
        " --cpu-threads 1 --workspace 256 --quiet --skip-cost"
    ).translate


def fxtranslate(folder: Path) -> Translate:
    """It has neither a beam nor batches."""
    from fxtranslate import Translator

    model, vocabulary, shortlist = (next(folder.glob(name)).read_bytes() for name in ("model.*", "vocab.*", "lex.*"))
    translator = Translator(model, vocabulary, vocabulary, shortlist)
    return lambda lines: list(map(translator.translate, lines))


def ctranslate2(folder: str, prefix: str, workers: int, threads: int, batch: int, length: int = 0) -> Translate:
    """With a `length`, lines are lists of pieces and every translation is forced to that length."""
    # It imports these for its converters if it finds them, which would count against its memory.
    sys.modules.update(torch=None, transformers=None)
    import ctranslate2
    from sentencepiece import SentencePieceProcessor

    translator = ctranslate2.Translator(folder, compute_type="int8", inter_threads=workers, intra_threads=threads)
    options = {"beam_size": BEAM, "max_batch_size": batch}
    if length:
        forced = {"min_decoding_length": length, "max_decoding_length": length}
        return lambda lines: [one.hypotheses[0] for one in translator.translate_batch(lines, **options, **forced)]
    segmenter = SentencePieceProcessor(str(Path(folder, "source.model")))

    def translate(lines: Sequence[str]) -> list[str]:
        pieces = [[*segmenter.encode(prefix + line, return_type=str), "</s>"] for line in lines]
        found = translator.translate_batch(pieces, **options)
        return ["".join(one.hypotheses[0]).replace("<unk>", "").replace("▁", " ").strip() for one in found]

    return translate


def transformers(model: str, prefix: str) -> Translate:
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    tokenizer, network = AutoTokenizer.from_pretrained(model), AutoModelForSeq2SeqLM.from_pretrained(model)

    def translate(lines: Sequence[str]) -> list[str]:
        order, results = sorted(range(len(lines)), key=lambda index: len(lines[index])), {}
        for part in (order[first : first + 16] for first in range(0, len(order), 16)):
            batch = tokenizer([prefix + lines[index] for index in part], padding=True, return_tensors="pt")
            found = network.generate(**batch, num_beams=BEAM, max_new_tokens=256, early_stopping=True)
            results.update(zip(part, tokenizer.batch_decode(found, skip_special_tokens=True), strict=True))
        return [results[index] for index in range(len(lines))]

    return translate


def termweave_forced(model: str, length: int) -> Translate:
    """Search alone, with the full beam and output layer, since random weights make nonsense of both shortcuts."""
    from concurrent.futures import ThreadPoolExecutor

    import numpy as np

    from termweave.checkpoints.loading import load_checkpoint
    from termweave.decoding import Source
    from termweave.engine.loading import load_engine
    from termweave.search.beam import search
    from termweave.search.jobs import Job, Settings

    checkpoint = load_checkpoint(model)
    engine, frame, cores = load_engine(checkpoint), checkpoint.frame("en", "de"), len(os.sched_getaffinity(0))
    ids = {piece: token for token, piece in enumerate(checkpoint.source_vocabulary.pieces)}

    def share(lines: Sequence[list[str]]) -> list[Any]:
        # Random weights never choose the end mark, so it comes at the limit.
        jobs = [Job(Source(tuple(map(ids.__getitem__, line)), frame.start), frame.end, length - 1) for line in lines]
        return [found[0].tokens for found in search(engine, jobs, Settings(BEAM, margin=None), np.zeros(0, bool), 24)]

    def translate(lines: Sequence[list[str]]) -> list[Any]:
        with ThreadPoolExecutor(cores) as pool:
            return [one for part in pool.map(share, [lines[first::cores] for first in range(cores)]) for one in part]

    return translate


def outside_kernels(*model: str) -> Translate:
    """Gives the processor time that a line takes outside the engine's programs. Python's lock is held for no more."""
    from termweave.engine.kernels.compiler import Program

    translate, run, native = termweave(*model), Program.run, []

    def timed(program: Program, row_count: int) -> None:
        start = time.thread_time()
        run(program, row_count)
        native.append(time.thread_time() - start)

    def measure(lines: Sequence[str]) -> list[float]:
        native.clear()
        Program.run, start = timed, time.process_time()
        translate(lines)
        return [(time.process_time() - start - sum(native)) / len(lines)] * len(lines)

    return measure


def kernel_shares(*model: Any) -> Translate:
    """Gives each kernel's share of the engine's time, measured by running a program's calls one at a time."""
    import ctypes

    from termweave.engine.kernels import compiler

    translate, spent = termweave(*model), Counter[str]()

    def run(program: Any, row_count: int) -> None:
        names = {address: kernel.__name__ for kernel, address in program._library.addresses.items()}
        words = (ctypes.c_int64 * len(program._words))(*program._words)
        for first in range(0, len(words), compiler._CALL_SIZE):
            header, start = (ctypes.c_int64 * 2)(ctypes.addressof(words) + 8 * first, 1), time.thread_time()
            program._library.interpret(ctypes.addressof(header), row_count)
            spent[names[words[first]]] += time.thread_time() - start

    def shares(lines: Sequence[str]) -> list[Any]:
        compiler.Program.run = run
        translate(lines)
        return [(name, seconds / spent.total()) for name, seconds in spent.most_common()]

    return shares


def _serve(pipe: Any, make: Callable[..., Translate], arguments: tuple[Any, ...], cores: int | None) -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])
    translate = make(*arguments)
    while (lines := pipe.recv()) is not None:
        start, used = time.perf_counter(), time.process_time()
        results = translate(lines)
        seconds, used = time.perf_counter() - start, time.process_time() - used
        peak = next(line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith("VmHWM"))
        pipe.send((results, seconds, used, int(peak.split()[1]) / 1024))


class Contestant:
    """Results and times gather over its runs; `peak` is its resident memory in MiB, mapped files included."""

    def __init__(self, make: Callable[..., Translate], *arguments: Any, cores: int | None = None) -> None:
        self._pipe, far_end = multiprocessing.Pipe()
        context = multiprocessing.get_context("spawn")
        self._process = context.Process(target=_serve, args=(far_end, make, arguments, cores), daemon=True)
        self._process.start()
        far_end.close()
        self.results: list[Any] = []
        self.seconds: list[float] = []
        self.processor_time = self.peak = 0.0

    def run(self, lines: Sequence[Any], counted: bool = True) -> None:
        self._pipe.send(lines)
        results, seconds, used, self.peak = self._pipe.recv()
        if counted:
            self.results += results
            self.seconds.append(seconds)
            self.processor_time += used

    @property
    def speed(self) -> float:
        return len(self.results) / sum(self.seconds)

    def stop(self) -> None:
        self._pipe.send(None)
        self._process.join()


def race(contestants: Sequence[Contestant], warm_up: Sequence[Any], parts: Sequence[Sequence[Any]]) -> None:
    """They take turns on each part, in alternating order, so that a machine's drift hits all alike."""
    for contestant in contestants:
        contestant.run(warm_up, counted=False)
    for number, part in enumerate(parts):
        for contestant in contestants[:: -1 if number % 2 else 1]:
            contestant.run(part)
    for contestant in contestants:
        contestant.stop()
