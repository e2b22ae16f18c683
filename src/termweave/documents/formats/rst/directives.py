"""Which directives hold text for readers. The content of any other is kept, since it may be code."""

from enum import Enum, auto

from termweave.documents.markup.html_tree import names


class Argument(Enum):
    TEXT = auto()  # the content starts right after the "::"
    TITLE = auto()
    VERSION = auto()  # a version's number, and then text
    CODE = auto()


_WITH_TEXT = {
    Argument.TEXT: "attention caution danger error hint important note tip warning seealso todo epigraph highlights"
    " pull-quote compound header footer replace impl-detail",
    Argument.TITLE: "admonition topic sidebar rubric centered contents table list-table"
    " tab group-tab tab-item dropdown card grid-item-card collapse details",
    Argument.VERSION: "versionadded versionchanged versionremoved deprecated version-added version-changed"
    " version-removed version-deprecated",
    Argument.CODE: "figure container class rst-class only ifconfig hlist glossary tabs tab-set grid grid-item div"
    " module currentmodule function method classmethod staticmethod attribute property data exception decorator type"
    " describe object option cmdoption envvar confval setting event automodule autoclass autofunction automethod"
    " autoattribute autodata autoexception",
}
_ARGUMENTS = {name: argument for argument, listed in _WITH_TEXT.items() for name in names(listed)}
_DOMAINS = names("py c cpp js rst std http")  # each of their directives describes an object in words
_TITLED_DATA = names("csv-table")
SHOWN_OPTIONS = names("alt caption subtitle synopsis")
DATA_FIELDS = names(  # of a docstring, of a document's bibliography, and of Sphinx
    "type rtype vartype meta author authors organization contact address version revision date copyright id"
    " orphan tocdepth nocomments nosearch slug tags category lang status template"
)


def argument_of(name: str) -> Argument:
    return Argument.TITLE if name in _TITLED_DATA else _ARGUMENTS.get(name, Argument.CODE)


def has_text(name: str) -> bool:
    return name in _ARGUMENTS or (":" in name and name.partition(":")[0] in _DOMAINS)
