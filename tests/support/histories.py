"""Random histories of source edits, people's edits, syncs and kills, beside what must come of them."""

import random
import subprocess
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from unittest.mock import patch

from support.projects import Folder

from termweave.projects import journal


class Killed(BaseException):
    pass


@contextmanager
def killed_after(writes):
    """No file is replaced after so many, not even by the code that runs on the way out."""
    done, write = count(), journal.write_atomically

    def write_or_die(path):
        if next(done) >= writes:
            raise Killed
        return write(path)

    with patch.object(journal, "write_atomically", write_or_die), suppress(Killed):
        yield


@dataclass(eq=False)
class Text:
    key: str
    source: str
    shown: str | None = None  # what the translated file holds for it
    shown_for: str | None = None  # its source at the last sync, unless its key has changed since
    human: str | None = None
    made_for: str | None = None
    synced: str | None = None  # its source at the last sync


class History:
    def __init__(self, root, family, seed):
        self.family, self.random, self.numbers = family, random.Random(seed), count(10)
        self.source, self.target = f"en.{family.suffix}", f"de.{family.target_suffix}"
        self.folder = Folder(root).configure(self.source, f"{{lang}}.{family.target_suffix}")
        self.texts, self.removed = [self._new() for _ in range(5)], []
        self.steps, self.human_edits, self.kills = [], 0, 0
        self._shape = None
        self.sync()

    def run(self, steps):
        actions = [self.add, self.change, self.remove, self.restore, self.move, self.rename, self.kill]
        for _ in range(steps):
            action = self.random.choice([*actions, self.correct, self.correct, self.correct, self.sync, self.sync])
            self.steps.append(action.__name__)
            action()
        self.sync()

    def _words(self):
        words = ("".join(self.random.choices("abcdefghijklmnopqrstuvwxyz", k=5)) for _ in range(4))
        return f"{' '.join(words).capitalize()}{next(self.numbers)}"

    def _new(self):
        return Text(f"k{next(self.numbers)}", self._words())

    def _may(self, shape):
        """Where texts have no keys, one that goes and one that comes can't be told from one that is rewritten."""
        if self.family.has_order and self._shape not in (None, shape):
            return False
        self._shape = shape
        return True

    def add(self):
        if self._may("grows"):
            self.texts.insert(self.random.randint(0, len(self.texts)), self._new())

    def change(self):
        """A text is reworded only a little between two syncs, and under its key."""
        text = self.random.choice(self.texts)
        if text.shown and text.source == text.shown_for:
            text.source = f"{text.source[:-5]}{self._words()[-5:]}"
            text.source = text.source.rstrip("0123456789") + str(next(self.numbers))

    def remove(self):
        text = self.random.choice(self.texts)
        if len(self.texts) > 2 and text.source == text.shown_for and self._may("shrinks"):
            self.texts.remove(text)
            self.removed.append(text)

    def restore(self):
        if self.removed and self._may("grows"):
            text = self.removed.pop(self.random.randrange(len(self.removed)))
            self.texts.insert(self.random.randint(0, len(self.texts)), text)

    def move(self):
        text = self.texts.pop(self.random.randrange(len(self.texts)))
        self.texts.insert(self.random.randint(0, len(self.texts)), text)

    def rename(self):
        text = self.random.choice(self.texts)
        if text.source == text.shown_for:
            text.key, text.shown_for = f"k{next(self.numbers)}", None

    def correct(self):
        text = self.random.choice([*self.texts, *self.removed])
        path = self.folder.root / self.target
        if text.shown:
            # People mostly keep some words, but may keep none.
            kept = text.shown.split()[: self.random.choice([2, 3] if self.family.has_order else [0, 2])]
            new = " ".join([*kept, *self._words().lower().split()[len(kept) :]])
            path.write_bytes(self.family.edit(path.read_bytes(), text.shown, new))
            text.shown = text.human = new
            text.made_for = text.synced
            self.human_edits += 1

    def _write_source(self):
        self.folder[self.source] = self.family.write([(text.key, text.source) for text in self.texts])

    def kill(self):
        self._write_source()
        path = self.folder.root / self.target
        before = path.read_bytes()
        with killed_after(self.random.randrange(3)):
            self.folder.sync(refreshes=self.random.random() < 0.3)
        self.kills += 1
        if path.read_bytes() != before:
            self._note_sync()
        if self.random.random() < 0.5 or self._is_half_recorded():
            self.sync()

    def _is_half_recorded(self):
        """A sync that changes only the lock has happened or not, but the files don't show which."""
        return "pending" not in self.folder["termweave.lock"]

    def _note_sync(self):
        for text in self.texts:
            text.shown, text.shown_for, text.synced = text.human or text.source.upper(), text.source, text.source
        for text in self.removed:
            text.shown = None
        self._shape = None

    def sync(self):
        self._write_source()
        self.folder.settle(refreshes=self.random.random() < 0.2)
        self._note_sync()
        found = self.family.translations((self.folder.root / self.target).read_bytes())
        if isinstance(found, dict):
            assert found == {text.source if self.family.keyed_by_text else text.key: text.shown for text in self.texts}
        else:
            assert found == [text.shown for text in self.texts]
        assert all(text.human in self.folder["termweave.lock"] for text in self.removed if text.human)
        stale = [text for text in self.texts if text.human and text.made_for != text.source]
        assert [kind for kind, _ in self.folder.faults()] == ["stale"] * len(stale)
        assert not self.folder.warnings


def merge_branches(root, family, seed):
    """Two branches each add a string and sync. Gives the conflicts of their merge by file, and checks a clean one."""
    history = History(root, family, seed)
    base, folder = list(history.texts), history.folder
    files = [folder.contents()]
    for _ in range(2):
        for name, content in files[0].items():
            folder[name] = content
        history.texts = list(base)
        history.add()
        history.sync()
        files.append(folder.contents())
    conflicts = Counter()
    for name in files[0]:
        paths = [root / f".{number}" for number in range(3)]
        for path, version in zip(paths, (files[1], files[0], files[2]), strict=True):
            path.write_bytes(version[name])
        merged = subprocess.run(["git", "merge-file", "--stdout", *paths], capture_output=True, check=False)
        folder[name], conflicts[name] = merged.stdout, merged.returncode
    if not conflicts.total():
        assert folder.settle() == []
        assert '"person"' not in folder["termweave.lock"]
    return +conflicts
