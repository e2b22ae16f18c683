"""Choosing among the regional variants that a corpus offers."""

from collections.abc import Sequence

from termweave.languages import codes as languages


def closest(offered: Sequence[str], wanted: str, other_side: str) -> int | None:
    """The position of the same tag, else of the bare language, else of its home region (fr-FR), else of any variant.

    A variant that the pair's other side names is never taken, so that en-US can be paired with en-GB.
    """
    tags = [_plain(tag) for tag in offered]
    language = languages.base(wanted)
    variants = [tag for tag in tags if languages.base(tag) == language]
    if language in languages.SEVERAL_SCRIPTS and _plain(wanted) != language:
        variants = []
    for choice in (_plain(wanted), language, f"{language}-{language}", *variants):
        if choice in tags and choice != _plain(other_side):
            return tags.index(choice)
    return None


def _plain(tag: str) -> str:
    return tag.strip().lower().replace("_", "-")
