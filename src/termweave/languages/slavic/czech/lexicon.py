"""What simplemma's Czech word list says of a lemma. Many of its lemmas have few forms, or none."""

from termweave.languages.dictionary import listed_forms, listed_lemma

_FULL = 5  # forms; with fewer, a paradigm shows little
_SHORTEST_BASE = 4


def is_listed(word: str) -> bool:
    return listed_lemma(word, "cs") is not None


def is_lemma(word: str) -> bool:
    return listed_lemma(word, "cs") == word or bool(listed_forms(word, "cs"))


def own_forms(lemma: str) -> list[str]:
    return [form for form in listed_forms(lemma, "cs") if form.islower()]


def known_forms(lemma: str) -> list[str]:
    """Where a lemma has few, also those of a word that it ends in: "superhrdina" inflects like "hrdina"."""
    forms = own_forms(lemma)
    for cut in range(1, len(lemma) - _SHORTEST_BASE + 1) if len(forms) < _FULL else ():
        if len(found := own_forms(lemma[cut:])) >= _FULL:
            borrowed = [lemma[:cut] + form for form in found if form[0] == lemma[cut]]
            return [*forms, *borrowed] if set(forms) <= set(borrowed) else forms
    return forms
