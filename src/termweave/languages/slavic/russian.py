"""Russian words, from pymorphy3 and the OpenCorpora dictionary."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import replace
from types import MappingProxyType
from typing import Any

import pymorphy3
import regex

from termweave.languages.base import word_set
from termweave.languages.slavic.cells import (
    ACC,
    ANIMATE,
    FEMININE,
    GEN,
    NOM,
    SINGULAR,
    Cells,
    cells,
    gender_of,
    in_case,
)
from termweave.languages.slavic.morphology import Count, Form, Kind, Mark, Morphology, governing

_KINDS = {
    "NOUN": Kind.NOUN,
    "ADJF": Kind.ADJECTIVE,
    "PRTF": Kind.ADJECTIVE,
    "ADJS": Kind.SHORT,
    "PRTS": Kind.SHORT,
    "COMP": Kind.SHORT,
    "NUMR": Kind.NUMERAL,
    "NPRO": Kind.PRONOUN,
    "VERB": Kind.FINITE,
    "INFN": Kind.INFINITIVE,
    "GRND": Kind.CONVERB,
    "ADVB": Kind.ADVERB,
}
_CELLS = {
    "nomn": "nom",
    "gent": "gen",
    "gen2": "gen",
    "datv": "dat",
    "accs": "acc",
    "acc2": "acc",
    "ablt": "ins",
    "loct": "loc",
    "loc2": "loc",
    "voct": "voc",
    "sing": "sg",
    "plur": "pl",
    "masc": "m",
    "femn": "f",
    "neut": "n",
    "ms-f": "m.f",
    "anim": "m1.f1.n1",
    "inan": "m3.f3.n3",
    "VERB": "nom",
    "ADJS": "nom",
    "PRTS": "nom",
    "COMP": "nom",
}
_MARKS = {
    "1per": Mark.FIRST,
    "incl": Mark.FIRST,
    "2per": Mark.SECOND,
    "excl": Mark.SECOND,
    "past": Mark.PAST,
    "pres": Mark.PRESENT,
    "futr": Mark.PRESENT,
    "impr": Mark.COMMAND,
    "actv": Mark.ACTIVE,
    "pssv": Mark.PASSIVE,
    "COMP": Mark.COMPARATIVE,
    "Supr": Mark.SUPERLATIVE,
    "Af-p": Mark.AFTER_PREPOSITION,
}
_RARE = word_set("Infr Slng Arch Litr Erro Dist Abbr Init Cmp2 V-oy V-ey V-ej V-be V-bi V-sh gen2 acc2 voct")
_NAMES = word_set("Name Surn Patr")
_UNLIKELY = 0.1  # of the likeliest word's probability
_THIRD_PERSON = ("он", "она", "оно", "они")  # four words in the dictionary


class Russian(Morphology):
    prepositions = governing(
        {
            "gen": "без для до из из-за из-под от у около возле вокруг вдоль после кроме вместо против среди внутри "
            "вне мимо ради насчёт насчет относительно посредством",
            "dat": "к ко благодаря согласно вопреки",
            "acc": "через про сквозь",
            "ins": "над перед между",
            "loc": "при о об обо",
            "loc acc": "в во на",
            "ins acc": "за под",
            "ins gen": "с со",
            "dat acc loc": "по",
        }
    )
    objects = governing(
        {
            "gen": "избегать избежать достигать достичь достигнуть касаться коснуться дождаться",
            "dat": "помогать помочь следовать доверять принадлежать соответствовать мешать",
            "ins": "управлять пользоваться воспользоваться являться становиться стать владеть делиться поделиться",
        }
    )
    coordinators = word_set("и или либо а но")
    subordinators = word_set("что чтобы если когда пока как где поскольку потому хотя чем")
    particles = word_set("же ли бы ни только лишь даже")
    negations = word_set("не нет")
    modals = word_set("можно нельзя нужно надо необходимо невозможно")
    quantifiers = word_set("много мало несколько сколько больше меньше нет недостаточно")
    pointers = word_set("это")
    partitives = word_set("из")
    few = word_set("два оба три четыре полтора")
    vocalising = MappingProxyType(
        {
            ("в", "во"): r"[вф][^аеёиоуыэюяьъ]|мног|мне$",
            ("с", "со"): r"[сзшж][^аеёиоуыэюяьъ]|щ|вс|вт|вр|мн",
            ("к", "ко"): r"вс|вт|мн",
            ("о", "об", "обо"): r"[аиоуэ]",
        }
    )
    relative = "который"
    copula = "быть"
    reflexive_suffix = "ся"
    drops_subjects = False

    def __init__(self) -> None:
        self._analyser = pymorphy3.MorphAnalyzer()

    def _analyse(self, word: str) -> Iterable[Form]:
        parses = self._analyser.parse(word) if regex.search(r"\p{Cyrillic}$", word) else []
        weights = Counter[tuple[str, str]]()
        for parse in parses:
            weights[parse.normal_form, parse.tag.POS] += parse.score
        for parse in parses:
            is_unlikely = weights[parse.normal_form, parse.tag.POS] < _UNLIKELY * max(weights.values())
            is_unlikely &= "PRTS" not in parse.tag
            # "удалён" is listed as an adjective too, whose feminine is "удалённа".
            is_unlikely |= "ADJS" in parse.tag and any("PRTS" in other.tag for other in parses)
            form = self._form(parse, _THIRD_PERSON if parse.normal_form in _THIRD_PERSON else parse)
            yield replace(form, rare=True) if is_unlikely or _NAMES & parse.tag.grammemes else form

    def _generate(self, lexeme: Any) -> Iterable[Form]:
        parses = [lexeme]
        if lexeme is _THIRD_PERSON:
            parses = [parse for word in lexeme for parse in self._analyser.parse(word) if "NPRO" in parse.tag]
        return (self._form(one, lexeme) for parse in parses for one in parse.lexeme)

    def _form(self, parse: Any, lexeme: Hashable) -> Form:
        tags = parse.tag.grammemes
        marks = Mark(sum({_MARKS[tag].value for tag in tags if tag in _MARKS}))
        return Form(
            parse.word,
            _KINDS.get(parse.tag.POS, Kind.OTHER),
            cells(" ".join(sorted(_CELLS[tag] for tag in tags if tag in _CELLS))),
            marks ^ Mark.PRESENT | Mark.FUTURE if {"futr", "impf"} <= tags else marks,
            parse.normal_form,
            lexeme,
            rare=bool(_RARE & tags),
            guessed=not self._analyser.word_is_known(parse.word.rpartition("-")[2]),
            perfective="perf" in tags if tags & {"perf", "impf"} else None,
            transitive="tran" in tags if tags & {"tran", "intr"} else None,
        )

    def spellings(self, form: str) -> Iterable[str]:
        return form, form.replace("ё", "е")

    def count(self, number: int) -> Count:
        if 11 <= number % 100 <= 14:
            return Count.MANY
        return Count.ONE if number % 10 == 1 else Count.FEW if 2 <= number % 10 <= 4 else Count.MANY

    def counted(self, count: Count | None, group: Cells) -> tuple[Cells, Cells]:
        if (
            count in (None, Count.ONE)
            or not group & (NOM | ACC)
            or (count is Count.FEW and group == group & ACC & ANIMATE)
        ):
            return group, group
        genitive = in_case(group, GEN)
        if count is Count.MANY:
            return genitive, genitive
        # "две новые папки", but "два новых файла"
        return GEN & SINGULAR & gender_of(group), group & FEMININE | genitive & ~FEMININE
