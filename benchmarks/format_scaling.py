"""Whether reading and writing a document ten times as large takes ten times as long.

    python benchmarks/format_scaling.py SAMPLES

For each format, the largest document under SAMPLES has its body repeated. Every segment is written back, with its own
text as the translation, so no model is needed. Times are CPU seconds, the best of five runs.
"""

import argparse
import io
import json
import re
import time
import zipfile
from pathlib import Path

from termweave import documents

FACTOR = 10
BODIES = {
    "po": r"(?<=\n\n).*",
    "xliff": r"<file\b.*</file>",
    "android": r"<string\b.*(?=</resources>)",
    "html": r"(?<=<body>).*(?=</body>)",
    "markdown": r"(?<=\n\n).*",
    "srt": r".+",
    "vtt": r"(?<=\n\n).*",
    "docx": r"(?<=<w:body>).*</w:(?:p|tbl)>",
}


def repeat_body(data, format):
    return re.sub(
        BODIES[format].encode(), lambda body: b"\n\n".join([body[0]] * FACTOR), data, count=1, flags=re.DOTALL
    )


def enlarge(data, format):
    if format in ("json", "arb"):
        copies = {f"{key}{n}": value for n in range(FACTOR) for key, value in json.loads(data).items()}
        return json.dumps(copies, indent=2, ensure_ascii=False).encode()
    if format != "docx":
        return repeat_body(data, format)
    with zipfile.ZipFile(io.BytesIO(data)) as small, zipfile.ZipFile(large := io.BytesIO(), "w") as archive:
        for member in small.infolist():
            content = small.read(member)
            archive.writestr(
                member, repeat_body(content, format) if member.filename == "word/document.xml" else content
            )
    return large.getvalue()


def measure(data, name):
    times = []
    for _ in range(5):
        start = time.process_time()
        document = documents.read(data, name, target="de", overwrite=True)
        document.write([segment.text for segment in document.pending])
        times.append(time.process_time() - start)
    return len(document.pending), min(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("samples", type=Path)
    paths = sorted(parser.parse_args().samples.rglob("*"), key=lambda path: path.stat().st_size)
    largest = {documents.format_of(path): path for path in paths}
    print("format | segments | seconds | segments, enlarged | seconds, enlarged | ratio")
    for format in (format for format in documents.FORMATS if format in largest and format != "text"):
        path = largest[format]
        (few, short), (many, long) = (
            measure(data, path) for data in (path.read_bytes(), enlarge(path.read_bytes(), format))
        )
        print(f"{format} | {few} | {short:.3f} | {many} | {long:.3f} | {long / short:.1f}", flush=True)


if __name__ == "__main__":
    main()
