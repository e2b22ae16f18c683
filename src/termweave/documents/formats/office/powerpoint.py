"""PowerPoint presentations."""

from termweave.documents.core.document import Document, ReadOptions
from termweave.documents.formats.office import drawings
from termweave.documents.formats.office.package import Package
from termweave.errors import InputError

_MAIN = r"(?:presentationml|ms-powerpoint)\.(?:\w+\.)*main"
_KINDS = [
    rf"(?:presentationml|ms-powerpoint)\.{kind}"
    for kind in ("slide", "notesSlide", "comments", "slideLayout", "slideMaster")
]


def read(data: bytes, options: ReadOptions) -> Document:
    package = Package(data, options, "pptx")
    if not package.parts(_MAIN):
        raise InputError("is not a PowerPoint presentation: it has no main part", options.name)
    names = package.parts(*_KINDS, *drawings.KINDS, _MAIN)  # the last has only the default language
    return package.document({name: drawings.read_part(package, name) for name in names})
