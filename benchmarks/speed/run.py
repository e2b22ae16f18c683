"""Speed and memory beside other programs, on Linux. Run it on a quiet machine.

python benchmarks/speed/run.py --test newstest2014 --tune newstest2013 --terms iate.414.jsonl --work DIR
"""

import argparse
import json
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from functools import cached_property
from pathlib import Path

import contestants as make
import sacrebleu
from contestants import Contestant, race
from models import OPUS_VOCABULARY, convert, opus_shaped

from termweave.engine.kernels.target import this_processor
from termweave.languages.codes import english_name

CORES = len(os.sched_getaffinity(0))


class Benchmark:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.ours = options.model, options.source, options.target
        names = english_name(options.source), english_name(options.target)
        self.prefix = "translate {} to {}: ".format(*names) if "t5" in options.model else ""
        sides = (Path(f"{options.test}.{side}").read_text().splitlines() for side in (options.source, options.target))
        unique = dict(zip(*sides, strict=True))
        self.lines, self.references = list(unique)[: options.lines], list(unique.values())[: options.lines]
        self.tuning = Path(f"{options.tune}.{options.source}").read_text().splitlines()
        self.warm_up = self.tuning[1::60]
        self.command = [sys.executable, "-m", "termweave", "translate", "--model", options.model]
        self.command += ["--from", options.source, "--to", options.target]

    @cached_property
    def peer(self) -> tuple[str, str]:
        return convert(self.options.model, self.options.work / Path(self.options.model).name), self.prefix

    def bleu(self, contestant: Contestant) -> float:
        return sacrebleu.corpus_bleu(contestant.results, [self.references[: len(contestant.results)]]).score

    def best_peer(
        self, *model: object, parts: list[list[object]], batches: tuple[int, ...], length: int = 0
    ) -> tuple[int, int, int]:
        settings = [(*split, batch) for split in dict.fromkeys([(CORES, 1), (1, CORES)]) for batch in batches]
        peers = [Contestant(make.ctranslate2, *model, *setting, length) for setting in settings]
        race(peers, parts[0][:2], parts)
        speeds = {setting: round(peer.speed, 1) for setting, peer in zip(settings, peers, strict=True)}
        print(f"CTranslate2 by (workers, threads, batch), sentences/s: {speeds}")
        return max(speeds, key=speeds.__getitem__)

    def bulk(self) -> None:
        setting = self.options.peer_setting or self.best_peer(
            *self.peer, parts=[self.tuning[::12]], batches=(8, 16, 32)
        )
        self.compare(
            {
                f"CTranslate2 {setting}": Contestant(make.ctranslate2, *self.peer, *setting),
                "termweave": Contestant(make.termweave, *self.ours),
                "termweave --no-shortcuts": Contestant(make.termweave, *self.ours, False),
            }
        )

    def version(self) -> None:
        other = Contestant(make.other_version, self.options.version.resolve(), self.options.work / "cache", *self.ours)
        self.compare({str(self.options.version): other, "termweave": Contestant(make.termweave, *self.ours)})

    def cores(self) -> None:
        self.compare({f"cores: {n}": Contestant(make.termweave, *self.ours, cores=n) for n in (1, CORES)})

    def lock(self) -> None:
        race([one := Contestant(make.outside_kernels, *self.ours, cores=1)], self.tuning[1::20], [self.lines])
        outside, whole = 1000 * one.results[0], 1000 * one.processor_time / len(self.lines)
        print(f"outside the kernels: {outside:.2f} ms of a line's {whole:.1f}")

    def firefox(self) -> None:
        """Greedy, on one core, by processor time. A pruned beam would gain unfairly from these models' certainty."""
        folder = self.options.firefox
        for shape in ("tiny", "base"):
            marians = {batch: Contestant(make.marian, folder, shape, batch, cores=1) for batch in (4, 8, 16, 32)}
            race(list(marians.values()), self.warm_up[:4], [self.tuning[::25]])
            batch = min(marians, key=lambda batch: marians[batch].processor_time)
            field = {f"Marian, batch {batch}": Contestant(make.marian, folder, shape, batch, cores=1)}
            field["fxtranslate"] = Contestant(make.fxtranslate, folder / shape, cores=1)
            ours = Contestant(make.termweave, str(folder / shape), "en", "de", True, "auto", 1, cores=1)
            race([*field.values(), ours], self.warm_up, self.parts())
            for name, one in field.items():
                print(
                    f"{shape}: termweave {len(self.lines) / ours.processor_time:.0f} sentences/s, "
                    f"{name} {len(self.lines) / one.processor_time:.0f}, "
                    f"ratio {one.processor_time / ours.processor_time:.2f}; "
                    f"{sum(map(len, ours.results)) / sum(map(len, one.results)):.3f} times as much text"
                )

    def parts(self) -> list[list[str]]:
        """Of about 500 lines, and at least two. Each ends with a batch that runs empty."""
        size = -(-len(self.lines) // max(2, len(self.lines) // 500))
        return [self.lines[at : at + size] for at in range(0, len(self.lines), size)]

    def compare(self, field: dict[str, Contestant]) -> None:
        """Each with the first."""
        race(list(field.values()), self.warm_up, self.parts())
        peer = next(iter(field.values()))
        for name, one in field.items():
            ratios = [theirs / own for theirs, own in zip(peer.seconds, one.seconds, strict=True)]
            print(
                f"{name}: {one.speed:.1f} sentences/s, ratio {one.speed / peer.speed:.2f} "
                f"({min(ratios):.2f} to {max(ratios):.2f} by part; "
                f"{peer.processor_time / one.processor_time:.2f} by processor time), "
                f"BLEU {self.bleu(one):.2f} on {len(one.results)}, "
                f"peak {one.peak:.0f} MiB, ratio {one.peak / peer.peak:.2f}"
            )

    def baseline(self) -> None:
        slow, ours = (
            Contestant(make.transformers, self.options.model, self.prefix),
            Contestant(make.termweave, *self.ours),
        )
        race([slow, ours], self.warm_up[:4], [self.lines[:96]])
        print(
            f"transformers float32: {slow.speed:.1f} sentences/s; termweave is {ours.speed / slow.speed:.1f} times that"
        )

    def latency(self) -> None:
        field = {f"CTranslate2, {n} threads": Contestant(make.ctranslate2, *self.peer, 1, n, 1) for n in {1, CORES}}
        field["termweave"] = Contestant(make.termweave, *self.ours)
        race(list(field.values()), self.warm_up[:4], [[line] for line in self.lines[::30]])
        for name, one in field.items():
            median, slow = statistics.median(one.seconds), statistics.quantiles(one.seconds, n=20)[-1]
            print(f"{name}, one sentence: median {1000 * median:.0f} ms, 95th percentile {1000 * slow:.0f} ms")

    def terms(self) -> None:
        rows = [(row["source"], row["terms"]) for row in map(json.loads, self.options.terms.read_text().splitlines())]
        texts, ratios = {"auto": rows, "off": [(source, []) for source, _ in rows]}, []
        for turn in range(self.options.turns):
            seconds = {}
            for method in list(texts)[:: -1 if turn % 2 else 1]:
                # A new process each time, since what is learned about a term is remembered.
                race([one := Contestant(make.termweave, *self.ours, True, method)], self.warm_up, [texts[method]])
                seconds[method] = sum(one.seconds)
            ratios.append(seconds["auto"] / seconds["off"])
        print(
            f"with terms: {statistics.mean(ratios):.2f} times the time without ({min(ratios):.2f} to {max(ratios):.2f})"
        )

    def start(self) -> None:
        seconds = []
        for line in self.lines[:100:10]:
            start = time.perf_counter()
            subprocess.run(self.command, input=line.encode(), check=True, capture_output=True)
            seconds.append(time.perf_counter() - start)
        print(
            f"the whole command on one sentence: median {statistics.median(seconds):.2f} s, most {max(seconds):.2f} s"
        )

    def first(self) -> None:
        """With an empty cache. The model must be downloaded already."""
        with tempfile.TemporaryDirectory() as cache:
            before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            environment = os.environ | {"TERMWEAVE_CACHE": cache}
            subprocess.run(self.command, input=self.lines[0].encode(), check=True, capture_output=True, env=environment)
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        print(f"the first use: {seconds:.1f} s of processor time")

    def opus(self) -> None:
        model, length = opus_shaped(self.options.work / "opus-shaped", self.tuning), 24
        converted, draw = convert(model, self.options.work / "opus-shaped-converted"), random.Random(0)
        parts = [
            [[*(f"▁w{draw.randrange(OPUS_VOCABULARY - 3)}" for _ in range(length - 1)), "</s>"] for _ in range(96)]
            for _ in range(3)
        ]
        setting = self.best_peer(converted, "", parts=[parts[0][:64]], batches=(16, 32), length=length)
        peer, ours = (
            Contestant(make.ctranslate2, converted, "", *setting, length),
            Contestant(make.termweave_forced, model, length),
        )
        race([peer, ours], parts[0][:2], parts[1:])
        assert {len(tokens) + 1 for tokens in ours.results} == {len(tokens) for tokens in peer.results} == {length}
        ratio = ours.speed / peer.speed
        print(f"OPUS-MT's shape, {length} tokens in and out: {ours.speed:.1f} sentences/s, ratio {ratio:.2f}")

    def profile(self) -> None:
        profiler = Contestant(make.kernel_shares, *self.ours, cores=1)
        profiler.run(self.tuning[::15])
        profiler.stop()
        print("share of the engine's time:", ", ".join(f"{name} {share:.0%}" for name, share in profiler.results))


def main() -> None:
    figures = ["bulk", "cores", "lock", "latency", "terms", "start", "first", "opus", "baseline", "profile"]
    optional = ["version", "firefox"]  # each is run if its option is given
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--test", required=True, help="a test set's path, without the language suffix")
    parser.add_argument("--tune", required=True, help="likewise: the text on which the peer's best setting is found")
    parser.add_argument("--terms", required=True, type=Path, help="JSON Lines with source and terms")
    parser.add_argument("--work", required=True, type=Path, help="a folder for converted models")
    parser.add_argument("--model", default="google-t5/t5-small")
    parser.add_argument("--from", dest="source", default="en")
    parser.add_argument("--to", dest="target", default="de")
    parser.add_argument("--lines", type=int, help="use only so many test lines")
    parser.add_argument("--turns", type=int, default=4, help="of the text with terms and without")
    parser.add_argument("--peer-setting", type=int, nargs=3, metavar=("WORKERS", "THREADS", "BATCH"), help="if known")
    parser.add_argument("--version", type=Path, help="the src folder of another version of termweave")
    parser.add_argument("--firefox", type=Path, help="the folder that benchmarks/firefox/shapes.py wrote")
    parser.add_argument("--only", nargs="+", choices=figures + optional)
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    print(f"{CORES} cores, byte products by {this_processor().instructions}")
    benchmark = Benchmark(options)
    for figure in options.only or figures + [name for name in optional if getattr(options, name)]:
        getattr(benchmark, figure)()


if __name__ == "__main__":
    main()
