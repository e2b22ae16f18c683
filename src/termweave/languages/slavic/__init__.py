"""Russian, Polish and Czech: one set of rules for agreement, over each language's own morphology."""

from importlib.util import find_spec

from termweave.languages.base import Language
from termweave.languages.inflecting import Inflecting
from termweave.languages.slavic.address import ByNumber, ByTitle
from termweave.languages.slavic.czech.words import Czech
from termweave.languages.slavic.language import Slavic


def _without_grammar(code: str, name: str) -> Language:
    language = Inflecting(code)
    language.lacking = f"{name} terms can't be made to agree with their sentences"
    return language


def load_russian(code: str) -> Language:
    if not find_spec("pymorphy3"):
        return _without_grammar(code, "Russian")
    from termweave.languages.slavic.russian import Russian

    return Slavic(code, Russian(), ByNumber(("ты", "вы"), ("твой", "ваш"), plural_predicates=True).find)


def load_polish(code: str) -> Language:
    if not find_spec("morfeusz2"):
        return _without_grammar(code, "Polish")
    from termweave.languages.slavic.polish import Polish

    return Slavic(code, Polish(), ByTitle().find)


def load_czech(code: str) -> Language:
    return Slavic(code, Czech(), ByNumber(("ty", "vy"), ("tvůj", "váš"), plural_predicates=False).find)
