"""Finds where a German sentence says du or Sie, and how it would say the other."""

import re
from collections.abc import Iterator

from termweave.languages.base import word_set
from termweave.languages.casing import capitalised
from termweave.languages.german.clauses import AUXILIARIES, CONJUNCTIONS, MODALS, SUBJECTS, Words
from termweave.languages.german.conjugation import Conjugator, Form
from termweave.languages.german.declension import PREPOSITIONS, is_determiner
from termweave.languages.german.words import GermanWords
from termweave.languages.grammar import Address, Formality
from termweave.text.edits import Edit

# The verbs that conjugate by no rule, after Sie and after du.
_IRREGULAR = dict(
    pair.split(":")
    for pair in [
        "sind:bist",
        "waren:warst",
        "wären:wärst",
        "seien:sei",
        "haben:hast",
        "hatten:hattest",
        "hätten:hättest",
        "werden:wirst",
        "wurden:wurdest",
        "würden:würdest",
        "können:kannst",
        "konnten:konntest",
        "könnten:könntest",
        "müssen:musst",
        "müssten:müsstest",
        "sollen:sollst",
        "sollten:solltest",
        "wollen:willst",
        "dürfen:darfst",
        "möchten:möchtest",
        "wissen:weißt",
    ]
)
_OBJECTS = word_set(
    "den die das ein eine einen alle diese diesen dieses dich sich dir mir mich uns es bitte hier \ufffc"
)
_POSSESSIVE = re.compile("(Ihr|[dD]ein|[eE]ue?r)(e[mnrs]?)?")


class Addresses:
    def __init__(self, words: Words, lexicon: GermanWords, conjugator: Conjugator) -> None:
        self._words, self._lexicon, self._conjugator = words, lexicon, conjugator

    def __iter__(self) -> Iterator[Address]:
        words = self._words
        for index, span in enumerate(words.spans):
            word, clause = words[index], words.clause(index)
            if found := _POSSESSIVE.fullmatch(word):
                is_formal = found[1] == "Ihr"
                other = self._edit(index, ("dein" if is_formal else "Ihr") + (found[2] or ""))
                yield Address(span, Formality.MORE if is_formal else Formality.LESS, ((other,),))
            elif word == "Ihnen":
                yield Address(span, Formality.MORE, ((self._edit(index, "dir"),),))
            elif word == "Sie":
                yield Address(span, Formality.MORE, tuple(self._informal(index, clause)))
            elif word.lower() in ("dich", "dir", "euch"):
                other_word = "sich" if words.has(clause, word_set("Sie du")) else "Ihnen" if word == "dir" else "Sie"
                yield Address(span, Formality.LESS, ((self._edit(index, other_word),),))
            elif word.lower() == "du":
                verbs = [one for one in self._verbs_near(index, clause) if self._converted(one, Form.SECOND)]
                edits = [
                    (self._edit(index, "Sie"), self._edit(one, self._converted(one, Form.SECOND))) for one in verbs
                ]
                yield Address(span, Formality.LESS, tuple(edits[:1]))
            elif self._is_command(index, clause):
                command = self._edit(index, self._converted(index, Form.IMPERATIVE) + " Sie")
                yield Address(span, Formality.LESS, ((command,),), bare=True)

    def _edit(self, index: int, word: str) -> Edit:
        keeps_capital = self._words.opens(index) and self._words[index][0].isupper()
        return self._words.spans[index], capitalised(word) if keeps_capital else word

    def _converted(self, index: int, form: Form, wanted: Form = Form.INFINITIVE) -> str:
        word = self._words.small(index)
        irregular = {Form.INFINITIVE: _IRREGULAR, Form.SECOND: {two: one for one, two in _IRREGULAR.items()}}
        if word in irregular.get(form, ()):
            return irregular[form][word]
        found = self._conjugator.analyses(word) if word.islower() else ()
        return next((one.verb.joined(wanted) for one in found if one.form is form), "")

    def _verbs_near(self, subject: int, clause: range) -> list[int]:
        """Where the finite verb may stand, the likeliest place first."""
        last = [clause[-1]] * self._words.is_subordinate(clause)
        modal = [clause[-1]] * (self._words[clause[-1]] in MODALS and self._words.small(subject - 1) not in _IRREGULAR)
        return [index for index in (*last, *modal, subject - 1, subject + 1, clause[-1]) if index in clause]

    def _begins_command(self, index: int, clause: range) -> bool:
        words = self._words
        is_first = index == clause.start or (
            index == clause.start + 1 and words.small(clause.start) in ("bitte", "dann")
        )
        return is_first or words[index - 1] in CONJUNCTIONS

    def _is_command(self, index: int, clause: range) -> bool:
        words, following = self._words, self._words[index + 1]
        rest, small = range(index, clause.stop), words.small(index)
        if not self._begins_command(index, clause) or words.has(rest, SUBJECTS | AUXILIARIES | MODALS):
            return False
        if not small.isalpha() or words.text[: words.spans[index][0]].endswith((":", ";")):  # code, such as ":root"
            return False
        if not self._converted(index, Form.IMPERATIVE) or self._lexicon.listed(small) == small:
            return False
        is_other_word = self._lexicon.listed(words[index].capitalize()) or self._lexicon.adjective_stem(words[index])
        if words[index].islower() and not self._lexicon.adjective_stem(words[index]):
            is_other_word = None
        has_object = following in _OBJECTS or bool(_POSSESSIVE.fullmatch(following))
        return has_object or (not is_other_word and bool(following[:1].isalnum() or is_determiner(following)))

    def _informal(self, index: int, clause: range) -> Iterator[tuple[Edit, ...]]:
        words = self._words
        reflexive = tuple(
            self._edit(one, "dir" if is_determiner(words[one + 1]) or words.is_noun(one + 1) else "dich")
            for one in clause
            if words[one] == "sich"
        )
        verbs = [one for one in self._verbs_near(index, clause) if self._converted(one, Form.INFINITIVE)]
        is_object = words[index - 1] in PREPOSITIONS and words.small(index - 1) not in ("bis", "während", "seit")
        if is_object or words[clause[-1] - 1] == "zu" or words.has(clause, SUBJECTS - {"Sie"}):
            yield (self._edit(index, "dich"),)
            return
        if not verbs:
            return
        verb = verbs[0]
        if (
            words.small(verb) not in _IRREGULAR
            and verb == index - 1
            and self._begins_command(verb, clause)
            and "?" not in words.text
        ):
            command = self._edit(verb, self._converted(verb, Form.INFINITIVE, Form.IMPERATIVE))
            yield (command, ((words.spans[verb][1], words.spans[index][1]), ""), *reflexive)
        else:
            yield (
                self._edit(index, "du"),
                self._edit(verb, self._converted(verb, Form.INFINITIVE, Form.SECOND)),
                *reflexive,
            )
