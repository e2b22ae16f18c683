"""The `training` folder inside a model folder: which run it belongs to, and that run's cleaned text."""

import json
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from hashlib import blake2b
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout

from termweave.corpora import Pair, read_pairs
from termweave.errors import InputError
from termweave.files import StrPath, write_atomically
from termweave.training.data.cleaning import clean, hold_out, unusable
from termweave.training.recipes.files import flatten
from termweave.training.recipes.recipe import Recipe

FORMAT = 2  # of everything in the folder
# Defaults and presets' values that have changed since format 1, as (then, now). Its runs go on as they began.
_CHANGED = {
    "sampling.whole_batches": (False, True),
    "sampling.correction": (False, True),
    "model.reverse_source": (True, False),
    # Of `finetune`.
    "batch.tokens": (1024, 512),
    "optimiser.rate": (0.0005, 0.0003),
    "optimiser.smoothing": (0.1, 0.0),
    "validation.times": (4, 3),
    "validation.average": (3, 1),
    "tuning.embeddings": ("all", "new"),
    "tuning.retained": (0.0, 0.25),
    "terms.substituted": (0.15, 0.3),
    "terms.untranslated": (0.0, 0.1),
    "terms.training_mask": ("all", "none"),
    "terms.switched": (False, True),
    "terms.inflected": (False, True),
    "terms.weight": (1.0, 2.0),
}


@dataclass(frozen=True, slots=True)
class TrainingJob:
    recipe: Recipe
    source: str
    target: str
    train: Sequence[StrPath]
    dev: Sequence[StrPath]  # if empty, some training pairs are held out
    folder: Path
    device: str = "cpu"
    identity: Mapping[str, Any] = field(default_factory=dict)  # more that a resumed run must have in common
    read: Callable[[Sequence[StrPath], str, str], Iterable[Pair]] = read_pairs  # gives the pairs of `train` or `dev`


class Workspace:
    def __init__(self, job: TrainingJob) -> None:
        self.folder = job.folder / "training"
        self.state = self.folder / "state.safetensors"
        self._manifest = self.folder / "run.json"
        self._lock = self.folder / "lock"
        self._mark = self.folder / ".termweave"  # says that the folder was made by termweave, which may clear it
        self.job = job
        if self.state.exists() and (manifest := self._read_manifest())["format"] == 1:
            self.job = replace(job, recipe=_as_begun(job.recipe, manifest["run"]))

    def pairs(self, part: Literal["train", "dev"]) -> Iterator[Pair]:
        with (self.folder / f"{part}.tsv").open(encoding="utf-8", newline="\n") as lines:
            for line in lines:
                source, target = line.removesuffix("\n").split("\t")
                yield source, target

    def texts(self, sides: Sequence[int]) -> Iterator[str]:
        """Those sides of the training pairs: 0 is the source, and 1 the target."""
        return (pair[side] for pair in self.pairs("train") for side in sides)

    def validation_pairs(self) -> list[Pair]:
        return list(islice(self.pairs("dev"), self.job.recipe.validation.sentences))

    def cached(self, name: str, make: Callable[[], bytes]) -> bytes:
        """A file's content, which is made once in a run."""
        if not (path := self.folder / name).exists():
            content = make()
            with write_atomically(path) as file:
                file.write(content)
        return path.read_bytes()

    def dropped(self) -> Counter[str]:
        """How many training pairs were left out, by reason."""
        return Counter(json.loads(self._manifest.read_bytes())["dropped"])

    @contextmanager
    def claim(self) -> Iterator[None]:
        """Keep other runs out of the folder, and prepare the text unless this same run already has."""
        foreign = (path for name in ("*.safetensors", "*.bin", "training/*") for path in self.job.folder.glob(name))
        if not self._mark.exists() and any(foreign):
            raise InputError("already holds another model or other files; name a new folder", self.job.folder)
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            self._mark.touch()
            held = FileLock(self._lock).acquire(blocking=False)
        except Timeout:
            raise InputError("another run is training in this folder", self.job.folder) from None
        except OSError as error:
            raise InputError(f"can't be written: {error.strerror}", self.job.folder) from error
        with held:
            for draft in self.job.folder.rglob(".*.part"):  # left by a run that was killed
                draft.unlink()
            if self.state.exists():
                self._check_same_run()
            else:
                self._prepare()
            yield

    def _prepare(self) -> None:
        for path in set(self.folder.iterdir()) - {self._lock, self._mark}:  # of a run that never reached a checkpoint
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        job, rules = self.job, self.job.recipe.cleaning
        digest = blake2b(digest_size=16)
        dev = [pair for pair in self._read(job.dev, digest) if not unusable(pair, rules)]
        if job.dev and not dev:
            raise InputError("holds no usable sentence pair to validate on", job.dev[0])
        dropped: Counter[str] = Counter()
        train = clean(self._read(job.train, digest), rules, dev, dropped)
        if not self._write("train", train if dev else hold_out(train, job.recipe.validation.sentences, dev)):
            reasons = ", ".join(f"{count} {reason}" for reason, count in dropped.items())
            cause = "holds only one usable sentence pair" if dev and not job.dev else "holds no sentence pair"
            raise InputError(f"{cause} to train on" + (f" (dropped: {reasons})" if reasons else ""), job.train[0])
        self._write("dev", dev)
        manifest = {"format": FORMAT, "run": self._describe(digest), "dropped": dropped}
        with write_atomically(self._manifest) as file:
            file.write(json.dumps(manifest, indent=2).encode())

    def _write(self, part: str, pairs: Iterable[Pair]) -> int:
        with write_atomically(self.folder / f"{part}.tsv") as file:
            return sum(bool(file.write(f"{source}\t{target}\n".encode())) for source, target in pairs)

    def _read_manifest(self) -> dict[str, Any]:
        try:
            manifest: dict[str, Any] = json.loads(self._manifest.read_bytes())
        except (OSError, ValueError) as error:
            raise InputError("is missing or damaged, so the run can't be resumed", self._manifest) from error
        if manifest.get("format") not in (1, FORMAT):
            message = f"has format {manifest.get('format')}; this release resumes 1 and {FORMAT}"
            raise InputError(message, self._manifest)
        return manifest

    def _check_same_run(self) -> None:
        manifest, digest = self._read_manifest(), blake2b(digest_size=16)
        for paths in (self.job.dev, self.job.train):
            for _ in self._read(paths, digest):
                pass
        for key, value in self._describe(digest).items():
            # A key that a later release has added can't have differed.
            if (earlier := manifest["run"].get(key, value)) != value:
                change = "other text" if key == "text" else f"{key} = {earlier!r}, not {value!r}"
                raise InputError(f"holds a run with {change}; repeat its command or name a new folder", self.job.folder)

    def _describe(self, digest: blake2b) -> dict[str, Any]:
        """What decides the run. The budget may change, so that a run can be extended."""
        job = self.job
        free: Any = {"budget": True, "save_seconds": True, "batch": {"parts"}, "validation": {"patience"}}
        recipe = job.recipe.model_dump(mode="json", exclude=free)
        run = {"source": job.source, "target": job.target, "text": digest.hexdigest(), **job.identity, **recipe}
        return flatten(json.loads(json.dumps(run, default=str)))

    def _read(self, paths: Sequence[StrPath], digest: blake2b) -> Iterator[Pair]:
        """A run is known by the digest of its text, as the files themselves may move, or be pipes."""
        for source, target in self.job.read(paths, self.job.source, self.job.target) if paths else ():
            digest.update(f"{source}\t{target}\n".encode())
            yield source, target
        digest.update(b"\n")


def _as_begun(recipe: Recipe, run: Mapping[str, Any]) -> Recipe:
    for key, (then, now) in _CHANGED.items():
        name, setting = key.split(".")
        section = getattr(recipe, name, None)
        if getattr(section, setting, None) == now and run.get(key, then) == then:
            recipe = recipe.model_copy(update={name: getattr(recipe, name).model_copy(update={setting: then})})
    return recipe
