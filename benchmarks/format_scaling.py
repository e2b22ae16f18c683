"""Whether reading and writing a document ten times as large takes ten times the time and memory.

    python benchmarks/format_scaling.py SAMPLES
    PYTHONPATH=tests python benchmarks/format_scaling.py --runs [FORMAT]...

For each format, the largest document under SAMPLES has its body repeated. With --runs, each format reads runs of each
kind of character and of pieces of syntax, and the run that grows most is shown. Every segment is written back, with its
own text as the translation, so no model is needed. Processor times are the best of several, with
garbage collection off.
"""

import argparse
import gc
import io
import json
import re
import time
import tracemalloc
import zipfile
from contextlib import suppress
from pathlib import Path

from termweave import documents
from termweave.errors import InputError

FACTOR = 10
RUN_LENGTH = 2000  # characters
SHORTEST_TIME = 0.02  # seconds; a ratio of shorter times is mostly noise
BODIES = {
    "po": r"(?<=\n\n).*",
    "xliff": r"<file\b.*</file>",
    "android": r"<string\b.*(?=</resources>)",
    "html": r"(?<=<body>).*(?=</body>)",
    "markdown": r"(?<=\n\n).*",
    "mdx": r"(?<=\n\n).*",
    "rst": r".+",
    "srt": r".+",
    "vtt": r"(?<=\n\n).*",
    "strings": r".+",
    "stringsdict": r"<key>.*(?=</dict>\s*</plist>)",
    "xcstrings": r'(?<="strings" : \{).*\}(?=\s*\},\s*"version")',
    "yaml": r"(?<=\n) .*",
    "properties": r".+",
    "fluent": r".+",
    "resx": r"<data name=(?!.*-->).*</data>",
    "qt": r"<context>.*</context>",
    "docx": r"(?<=<w:body>).*</w:(?:p|tbl)>",
    "pptx": r"(?<=</p:grpSpPr>).*(?=</p:spTree>)",
    "xlsx": r"<(?:row |si>).*</(?:row|si)>",
}
OFFICE_PARTS = ("word/document.xml", "ppt/slides/slide", "xl/worksheets/sheet", "xl/sharedStrings.xml")


def repeat_body(data, format):
    def repeat(body):
        separator = b"," if format == "xcstrings" else b"\n\n"
        return separator.join([body[0]] * FACTOR)

    return re.sub(BODIES[format].encode(), repeat, data, count=1, flags=re.DOTALL)


def spread_cells(sheet, strings):
    """The repeated rows of a sheet follow one another, and show the repeated shared strings."""
    rows = iter(range(sheet.count(b"<row ")))
    height = sheet.count(b"<row ") // FACTOR

    def move(row):
        shift = next(rows) // height * strings
        return re.sub(rb'(?<=t="s"><v>)\d+', lambda number: b"%d" % (int(number[0]) + shift), row[0])

    return re.sub(rb' r="[A-Z]*\d+"', b"", re.sub(rb"<row .*?(?=<row |\Z)", move, sheet, flags=re.DOTALL))


def enlarge(data, format):
    if format in ("json", "arb"):
        copies = {f"{key}{n}": value for n in range(FACTOR) for key, value in json.loads(data).items()}
        return json.dumps(copies, indent=2, ensure_ascii=False).encode()
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return repeat_body(data, format)
    with zipfile.ZipFile(io.BytesIO(data)) as small, zipfile.ZipFile(large := io.BytesIO(), "w") as archive:
        for member in small.infolist():
            content = small.read(member)
            if member.filename.startswith(OFFICE_PARTS):
                content = repeat_body(content, format)
            if member.filename.startswith("xl/worksheets/sheet"):
                content = spread_cells(content, small.read("xl/sharedStrings.xml").count(b"<si>"))
            archive.writestr(member, content)
    return large.getvalue()


def measure(data, format, repeats=5):
    times, segments = [], []
    for _ in range(repeats):
        gc.collect(0)
        start = time.process_time()
        with suppress(InputError):
            document = documents.read(data, "input", format, target="ru", overwrite=True)
            document.write(segments := [segment.text for segment in document.pending])
        times.append(time.process_time() - start)
    return len(segments), min(times)


def peak_memory(data, format):
    gc.collect()
    tracemalloc.start()
    measure(data, format, repeats=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def compare_samples(folder):
    paths = sorted(folder.rglob("*"), key=lambda path: path.stat().st_size)
    largest = {documents.format_of(path): path for path in paths}
    print("format | segments | seconds | segments, enlarged | seconds, enlarged | ratio | ratio of memory")
    for format in (format for format in (*BODIES, "json", "arb") if format in largest):
        data = largest[format].read_bytes()
        (few, short), (many, long) = measure(data, format), measure(enlarge(data, format), format)
        memory = peak_memory(enlarge(data, format), format) / peak_memory(data, format)
        print(f"{format} | {few} | {short:.3f} | {many} | {long:.3f} | {long / short:.1f} | {memory:.1f}", flush=True)


def growth(small, large, format):
    """The ratio and the longer time. A ratio that looks worse than linear is measured again, more carefully."""
    for repeats in (1, 7):
        short, long = (measure(data, format, repeats)[1] for data in (small, large))
        if long < SHORTEST_TIME or long < 1.2 * FACTOR * short:
            break
    return (long / short if long >= SHORTEST_TIME else 0), long


def compare_runs(formats):
    from support.document_runs import RUNS, files

    print("format | run that grows most | as | seconds, enlarged | ratio")
    for format in formats:
        rows = []
        for run in RUNS:
            small, large = (files(format, run * (RUN_LENGTH // len(run)) * factor) for factor in (1, FACTOR))
            rows += [(*growth(small[place], large[place], format), run, place) for place in small]
        ratio, seconds, run, place = max(rows)
        print(f"{format} | {run!r} | {place} | {seconds:.3f} | {f'{ratio:.1f}' if ratio else 'too quick'}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    inputs = parser.add_mutually_exclusive_group(required=True)
    inputs.add_argument("samples", type=Path, nargs="?")
    inputs.add_argument("--runs", nargs="*", metavar="FORMAT")
    arguments = parser.parse_args()
    gc.disable()
    if arguments.samples:
        compare_samples(arguments.samples)
    else:
        compare_runs(arguments.runs or documents.FORMATS)


if __name__ == "__main__":
    main()
