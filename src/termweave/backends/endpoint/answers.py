"""Finds the translation in what a language model wrote, and says what else was there."""

import math
from dataclasses import dataclass
from unicodedata import east_asian_width

import regex

from termweave.backends.endpoint.client import Completion
from termweave.backends.endpoint.tags import TAG, alignment_by_tags, without_tags
from termweave.backends.protocol import Candidate, Defect, Request
from termweave.languages import Language, language_of
from termweave.languages.codes import english_name
from termweave.languages.sentences import sentences
from termweave.text.edits import Edited
from termweave.text.protected import WORD_MARK, placeholders
from termweave.text.subwords import UNKNOWN_MARK

_THOUGHT = r"(?:think(?:ing)?|thought|reasoning)"
_OPENS_REASONING = regex.compile(rf"(?i)\s*[<\[]{_THOUGHT}[>\]]")
_CLOSES_REASONING = regex.compile(rf"(?ir)[<\[]/{_THOUGHT}[>\]]")  # a chat template may have opened it
_WRAPPING = regex.compile(r"(?im)</?(?:text|translation|target|answer)>|^```\w*$|```")
_QUOTED = regex.compile(r'["„“«「]\s*([^"„“”«»「」]*?)\s*["“”»」]([.!?]?)')
_LABEL = regex.compile(r"([^:：]{1,120})[:：]\s*(?=\S)")
_SAYS_TRANSLATION = regex.compile(
    r"(?i)transla|tradu|übersetz|vertal|översätt|tłumacz|překlad|пере[вк]|çevir|[译訳譯]|번역"
)
_REMARK = regex.compile(r"(?r)(?<=\S) [(\[][^()\[\]]+[)\]]\.?$")
_ANY_TAG = regex.compile(r"<[/|]?[^\W\d][^<>]{0,200}>")
_UNWRITABLE = regex.compile(rf"[\p{{Cc}}{WORD_MARK}--\s]", regex.V1)
_MOST_LINES, _LONGEST_LINE = 50, 10_000  # that are looked at


def opens_reasoning(text: str) -> bool:
    return _OPENS_REASONING.match(text) is not None


@dataclass(frozen=True, slots=True)
class AnswerReader:
    request: Request
    source: Language
    target: Language

    def read(self, completion: Completion) -> Candidate:
        """What can only be wrapping is dropped in silence. The rest is a judgement, and so counts as a defect."""
        lines = [line for line in map(self._unwrapped, self._lines(completion.text)) if line]
        if not lines:
            return Candidate("", defects=Defect.CUT_OFF if completion.is_cut_off else Defect.UNRELATED)
        best = min(range(len(lines)), key=lambda number: self._unlikeness(lines[number]) + number / 10)
        kept = self._without_markup(self._unwrapped(self._without_remarks(lines[best])))
        tags = self.request.brief.tags
        text, places = without_tags(kept, len(tags))
        is_cut_off = completion.is_cut_off and best == len(lines) - 1
        if self._is_unrelated(text, is_cut_off):
            return Candidate("", defects=Defect.UNRELATED)
        defects = Defect.CUT_OFF if is_cut_off else Defect.NONE
        defects |= Defect.CHATTER if [kept] != lines else Defect.NONE
        defects |= Defect.TAGS if len(places) < len(tags) else Defect.NONE
        pairs = [(tags[index], places[index]) for index in sorted(places)]
        return Candidate(text, alignment=alignment_by_tags(self.request.text, text, pairs), defects=defects)

    def _lines(self, answer: str) -> list[str]:
        """A sentence holds no line break, so its translation is one of these."""
        if (closing := _CLOSES_REASONING.search(answer)) and closing[0] not in self.request.text:
            answer = answer[closing.end() :]
        elif (opening := _OPENS_REASONING.match(answer)) and opening[0].strip() not in self.request.text:
            return []
        answer = regex.sub(r"\p{Cs}", UNKNOWN_MARK, _UNWRITABLE.sub("", _WRAPPING.sub("", answer)))
        lines = (line[:_LONGEST_LINE].replace("\t", " ").strip() for line in answer.splitlines())
        return [line for line in lines if line][:_MOST_LINES]

    def _unwrapped(self, line: str) -> str:
        """Without Markdown's emphasis and quotation marks around it all, unless they are the source's."""
        source = self.request.text
        for mark in ("**", "`"):
            line = line if mark in source else line.replace(mark, "")
        quoted = _QUOTED.fullmatch(line)
        return quoted[1] + quoted[2] if quoted and not regex.search("[\"„“”«»「']", source[0] + source[-1]) else line

    def _unlikeness(self, line: str) -> float:
        source = self.request.text
        announces = line.endswith((":", "：")) and not source.endswith((":", "："))
        lost = sum(copy not in line for copy in self.request.brief.copies)
        misfit = abs(math.log(max(_size(TAG.sub("", line)), 1) / _size(source)))
        return misfit + lost + 2 * (announces + (line == source) + self._is_foreign(line))

    def _without_remarks(self, line: str) -> str:
        """Each kind is cut only where the source has nothing that it could translate."""
        source = self.request.text
        if (label := _LABEL.match(line)) and _count(":：", line) > _count(":：", source):
            names_it = _SAYS_TRANSLATION.search(label[1]) or english_name(self.target.code) in label[1]
            if (names_it and not _SAYS_TRANSLATION.search(source)) or self._is_foreign(label[1]):
                line = line[label.end() :]
        if _count("(（[", line) > _count("(（[", source) and (remark := _REMARK.search(line)):
            is_own = TAG.search(remark[0]) or any(copy in remark[0] for copy in self.request.brief.copies)
            line = line if is_own else line[: remark.start()]
        spans = list(sentences(line, self.target.code))
        own = [(start, end) for start, end in spans if not self._is_foreign(line[start:end])]
        return line[own[0][0] : own[-1][1]] if 0 < len(own) < len(spans) else line

    def _without_markup(self, line: str) -> str:
        """A placeholder that the source lacks, perhaps a neighbour's, would break the program that shows the text."""
        known = " ".join([self.request.text, *(phrase.forms[0] for phrase in self.request.phrases)])
        has_tags = bool(self.request.brief.tags)
        line = _ANY_TAG.sub(lambda tag: tag[0] * (tag[0] in known or (has_tags and bool(TAG.match(tag[0])))), line)
        blanked = TAG.sub(lambda tag: " " * len(tag[0]), line)
        strays = [span for span, _ in placeholders(blanked) if line[slice(*span)] not in known + UNKNOWN_MARK]
        return Edited(line, [((a - (line[a - 1 : a] == " "), b), "") for a, b in strays]).text.strip()

    def _is_unrelated(self, text: str, is_cut_off: bool) -> bool:
        """By its length or its language, as when the model has obeyed the text, or refused it."""
        given = (phrase for phrase in self.request.phrases if phrase.given)
        size, expected = _size(text), _size(self.request.text)
        growth = sum(_size(phrase.forms[0]) - (phrase.span[1] - phrase.span[0]) for phrase in given)
        is_short = expected >= 30 and size < 0.3 * (expected + min(growth, 0)) and not is_cut_off
        is_wordless = self._has_words(self.request.text) and not self._has_words(text)
        return is_short or is_wordless or size > 3 * expected + max(growth, 0) + 40 or self._is_foreign(text, fewest=2)

    def _has_words(self, text: str) -> bool:
        for copy in self.request.brief.copies:
            text = text.replace(copy, "")
        return any(map(str.isalpha, text))

    def _is_foreign(self, text: str, fewest: int = 1) -> bool:
        """At least half in the language of the prompt or of the source, and not merely copied from the source."""
        others = {language_of("en"), self.source} - {self.target}
        given = " ".join([self.request.text, *(phrase.forms[0] for phrase in self.request.phrases)])
        copied = set(regex.findall(r"\p{L}+", given.lower()))
        words = [word for word in regex.findall(r"\p{L}{2,}", TAG.sub(" ", text)) if word.lower() not in copied]

        def belongs(word: str, other: Language) -> bool:
            if word.lower() in other.function_words and self.target.function_words:  # dictionaries list them as loans
                return word.lower() not in self.target.function_words
            return other.is_word(word) and not self.target.is_word(word)

        foreign = sum(any(belongs(word, other) for other in others) for word in words)
        return foreign >= fewest and 2 * foreign + (foreign > 1) > len(words)


def _size(text: str) -> int:
    """A length that is about the same for a sentence in any script."""
    return len(text) + 2 * sum(east_asian_width(letter) == "W" for letter in text)


def _count(marks: str, text: str) -> int:
    return sum(map(text.count, marks))
