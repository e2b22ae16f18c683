"""docutils, as an independent reader of reStructuredText."""

from docutils import nodes
from docutils.core import publish_doctree

_SETTINGS = {"report_level": 5, "halt_level": 5, "file_insertion_enabled": False, "syntax_highlight": "none"}
_VERBATIM = nodes.literal | nodes.literal_block | nodes.doctest_block | nodes.comment | nodes.math | nodes.math_block


def parse(text):
    return publish_doctree(text, settings_overrides=_SETTINGS | {"doctitle_xform": False})


def units(text):
    """Each element with its depth, and its code or address. Errors count too, so one that is new shows."""
    for node in parse(text).findall(nodes.Element):
        ancestors = list(_ancestors(node))
        if isinstance(node, nodes.system_message):
            yield from [("error", node["level"])] * (node["level"] > 1)
        elif not isinstance(node, nodes.target) and not any(isinstance(one, nodes.system_message) for one in ancestors):
            yield node.tagname, len(ancestors), node.get("refuri"), isinstance(node, _VERBATIM) and _code(node)


def _code(node):
    return node.astext().split() if isinstance(node, nodes.Inline) else node.astext()


def _ancestors(node):
    while node := node.parent:
        yield node
