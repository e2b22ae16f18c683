"""The figures of projects.

    python benchmarks/projects.py speed [--formats json po] [--units 10000 100000] [--glossary FILE] SOURCE TARGET
    python benchmarks/projects.py faults --lines SOURCE TARGET --po FILE...
    python benchmarks/projects.py histories [--seeds 100]
    python benchmarks/projects.py merges [--seeds 50]

SOURCE and TARGET are line-parallel files of English and German interface strings.
"""

import argparse
import gc
import json
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from html import escape
from itertools import cycle, islice, product
from pathlib import Path

import polib

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from support.families import FAMILIES
from support.histories import History, merge_branches
from support.projects import Folder

from termweave.files import cache_folder
from termweave.projects.check import check
from termweave.projects.lock import State
from termweave.projects.planning import track
from termweave.projects.project import Project
from termweave.projects.selection import Selection
from termweave.projects.terms import load_terms

LANGUAGES = ("de", "de-AT", "de-BE", "de-CH", "de-LU")
CODE = re.compile(
    r"\{ ?[$-][\w-]+ ?\}|%(?:\d\$|\(\w+\))?(?:l{0,2}[dus]|S)|\{\w+\}|</?(?:a|b|em|strong|span|label)\b[^<>]*>"
)


def lines(path):
    return Path(path).read_text("utf-8").splitlines()


def spell(format, sources, targets=None):
    texts = targets or sources
    if format == "json":
        return json.dumps({f"k{number}": text for number, text in enumerate(texts)}, indent=2, ensure_ascii=False)
    if format == "xml":
        texts = (escape(re.sub(r"""['"\\]""", r"\\\g<0>", text), False) for text in texts)
        return (
            "<resources>\n"
            + "".join(f'<string name="k{n}">{t}</string>\n' for n, t in enumerate(texts))
            + "</resources>"
        )
    if format == "md":
        return "\n\n".join(re.sub(r"[^\w ,.]", "", f"P{number} {text}") for number, text in enumerate(texts))
    catalogue = polib.POFile()
    for number, source in enumerate(sources):
        catalogue.append(polib.POEntry(msgctxt=f"k{number}", msgid=source, msgstr=targets[number] if targets else ""))
    return str(catalogue)


def timed(root, command):
    """Seconds of processor time: with an empty cache of results, and again with nothing changed."""
    shutil.rmtree(cache_folder("projects"))
    seconds = []
    for _ in range(2):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        done = subprocess.run([sys.executable, "-m", "termweave", command], cwd=root, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        assert done.returncode in (0, 1), done.stderr
        seconds.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return f"{command} {seconds[0]:.1f} s, then {seconds[1]:.1f} s"


def speed(options):
    """Half of the translations are people's, and half termweave's. The five languages are variants of German."""
    pairs = list(zip(lines(options.source), lines(options.target), strict=True))
    for format, units in product(options.formats, options.units):
        sources, targets = zip(*islice(cycle(pairs), units), strict=True)
        with tempfile.TemporaryDirectory() as root:
            folder, glossary = Folder(Path(root)), 'glossary = "terms.tsv"' if options.glossary else ""
            folder.configure(f"en.{format}", f"{{lang}}.{format}", LANGUAGES, glossary)
            folder["terms.tsv"] = Path(options.glossary).read_bytes() if options.glossary else ""
            folder[f"en.{format}"], translation = spell(format, sources), spell(format, sources, targets)
            for language in LANGUAGES:
                folder[f"{language}.{format}"] = translation
            folder.sync()
            disown_half(folder)
            before = folder.contents()
            print(f"{format}, {units:,} units: {timed(root, 'sync')}; {timed(root, 'check')}", flush=True)
            assert folder.contents() == before


def disown_half(folder):
    """Make the lock say that termweave wrote every other translation, with today's glossary."""
    project = Project.open(folder.root)
    terms = load_terms(project, print)
    for link in project.links.values():
        for item in track(project.open_link(link)).items[::2]:
            entry = item.entry
            entry.state, entry.text = State.MACHINE, entry.text[:1] if item.source.block else ()
            entry.terms = terms[link.place.language].digest(item.source, item.target.targets)
    folder["termweave.lock"] = project.lock.dump()


def seeded(text):
    """Each way of breaking each of a translation's placeholders and tags, with its name."""
    for code in CODE.finditer(text):
        before, after, is_tag = text[: code.start()], text[code.end() :], code[0][0] == "<"
        if is_tag or text.count(code[0]) == 1 or code[0] in ("%s", "%d", "%S"):  # a name may stand once or twice
            yield "dropped", before + after
        if is_tag:
            yield "renamed", before + re.sub(r"\w+", "u", code[0], count=1) + after
        elif re.search(r"\w\w+[ )}]", code[0]):
            yield "renamed", before + re.sub(r"(\w+)(?=[ )}])", r"\1x", code[0], count=1) + after
        else:
            yield "retyped", before + code[0][:-1] + ("d" if code[0][-1] in "sS" else "s") + after
    if CODE.search(text):
        yield "added", f"{text} " + ("%9$s" if re.search(r"%[\dsSd]", text) else "<b>")


def faulty_keys(*paths, **options):
    findings = check(Selection(**options).trackings(paths)).findings
    return [one for one in findings if one.kind in ("placeholder", "tag", "plural", "syntax")]


def report(name, count, false, kinds, found):
    missed = [(kind, key) for key, kind in kinds.items() if key not in found]
    print(
        f"{name}: {len(false)} faults in {count:,} translations; "
        f"{len(kinds) - len(missed):,} of {len(kinds):,} seeded ones found"
    )
    for one in [*false, *missed][:20]:
        print("   ", one)


def faults(options):
    with tempfile.TemporaryDirectory() as root:
        folder = Folder(Path(root))
        for source, target in options.lines or ():
            pairs = list(zip(lines(source), lines(target), strict=True))
            broken = [(en, kind, text) for en, de in pairs for kind, text in seeded(de)]
            results = []
            for rows in (pairs, [(en, text) for en, _, text in broken]):
                folder["en.json"], folder["de.json"] = (spell("json", side) for side in zip(*rows, strict=True))
                results.append(faulty_keys(folder.root / "de.json"))
            kinds = {f"k{number}": row[1:] for number, row in enumerate(broken)}
            report(target, len(pairs), results[0], kinds, {one.key for one in results[1]})
        for path in options.po or ():
            catalogue, copy, kinds = polib.pofile(path), polib.POFile(), {}
            copy.metadata = catalogue.metadata
            for entry in catalogue.translated_entries():
                # A date's fields are free, and a placeholder that the source lacks is a fault already.
                if "%Y" in entry.msgid or not set(CODE.findall(entry.msgstr)) <= set(
                    CODE.findall(entry.msgid + " %1$s %2$s %3$s %4$s")
                ):
                    continue
                last = max(entry.msgstr_plural, default=0)
                for kind, text in seeded(entry.msgstr_plural.get(last, entry.msgstr)):
                    kinds[key := f"k{len(kinds)}"] = kind, text
                    texts = {"msgstr_plural": {**entry.msgstr_plural, last: text}} if last else {"msgstr": text}
                    sources = {"msgid": entry.msgid, "msgid_plural": entry.msgid_plural}
                    copy.append(polib.POEntry(msgctxt=key, flags=entry.flags, **sources, **texts))
            folder["de.po"] = str(copy)
            found = {one.key.partition("|")[0] for one in faulty_keys(folder.root / "de.po")}
            catalogue[:] = catalogue.translated_entries()  # fuzzy ones are msgmerge's guesses, and no person's
            folder["de.po"] = str(catalogue)
            report(path, len(catalogue), faulty_keys(folder.root / "de.po"), kinds, found)


def histories(options):
    for name in options.formats or FAMILIES:
        totals = Counter()
        for seed in range(options.seeds):
            with tempfile.TemporaryDirectory() as root:
                history = History(Path(root), FAMILIES[name], seed)
                try:
                    history.run(40)
                except AssertionError:
                    print(f"{name}: seed {seed} fails after {history.steps[-6:]}")
                    totals["failed"] += 1
                totals.update(histories=1, edits=history.human_edits, kills=history.kills)
        print(name, dict(totals), flush=True)


def merges(options):
    for name in options.formats or [name for name in FAMILIES if name != "docx"]:
        totals = Counter()
        for seed in range(options.seeds):
            with tempfile.TemporaryDirectory() as root:
                conflicts = merge_branches(Path(root), FAMILIES[name], seed)
                in_lock = conflicts.pop("termweave.lock", 0)
                totals.update(merges=1, files=bool(conflicts), lock=bool(in_lock), worse=in_lock > conflicts.total())
        print(name, dict(totals), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    for run in (speed, faults, histories, merges):
        command = commands.add_parser(run.__name__)
        command.set_defaults(run=run)
        if run is speed:
            for name in ("source", "target", "--glossary"):
                command.add_argument(name)
            command.add_argument("--formats", nargs="+", default=["json", "po", "xml", "md"])
            command.add_argument("--units", nargs="+", type=int, default=[10_000])
        elif run is faults:
            command.add_argument("--lines", nargs=2, action="append")
            command.add_argument("--po", nargs="+")
        else:
            command.add_argument("--seeds", type=int, default=50)
            command.add_argument("--formats", nargs="+")
    arguments = parser.parse_args()
    gc.set_threshold(2_000_000, 2, 2)  # as the commands do
    arguments.run(arguments)
