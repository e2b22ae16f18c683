"""Korean, by rule: particles and endings are joined to a word, and some take their form from its last sound."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence

import regex

from termweave.languages.base import Language, memoised
from termweave.languages.grammar import Fitting, Slot, Use
from termweave.languages.tokens import Token
from termweave.languages.unspaced import Unspaced, text_after, text_before

# Each particle after a consonant, and after a vowel. Longer ones come first, since 이 begins several.
_PAIRS = "이에요/예요 이었/였 이라/라 이란/란 이랑/랑 이나/나 으로/로 을/를 은/는 과/와 이/가"
_ALTERNATING = [pair.split("/") for pair in _PAIRS.split()]
_INVARIABLE = "에|의|만|까지|부터|보다|처럼|마다|조차|밖에|대로|께|한테|입니"
# How a run of particles begins. The short ones count only at a word's end, since they also begin many nouns.
_PARTICLE = (
    f"{_INVARIABLE}|으?로|[을를였]|예요|이?[라란랑]|이[에었나다며고면지므기어]"
    "|[은는와과][는의도]?$|[이가도인일임나며다]$"
)
_LIGHT_VERB = "[하해했한할함합되돼됐된될됨됩]|시[키켜켰킵킨킬]"  # makes a verb of a noun
_SUFFIX = "[들명별용형당내간중시상화적값수성권키]"  # the noun keeps its meaning before these
_ATTACHED = regex.compile(rf"{_SUFFIX}?(?:{_PARTICLE}|{_LIGHT_VERB}|$)")
_PREFIXES = tuple("재비미새총각")
_CERTAIN_TAIL = (
    "들?(?:에[서게]?|으?로[서써]?|까지|부터|보다|처럼|마다|[과와만])?[의은는을를이가]?|들?입니다"
    "|(?:[하되][고는면여지기세십려게어었]|[합됩]니|[했됐]|해[서요야]).*"
)
_OWN_NOUN = regex.compile(f"(.{{2,}}?)({_CERTAIN_TAIL})")
# A noun's own last syllable may look like a particle (해상도, 매크로, 검색결과), or the word may be a verb.
_UNCERTAIN_END = regex.compile("(?:[도인일임나다요오기고면며게한할해함된될됨]|[크트프스브드그]로|결과|[정회동]의)$")
_ENDING = regex.compile("[다고지기게는면며서도요세십시셨신실니어아었았여였은을음으습겠던든려거나야라러줘주]")
_HANGUL, _HANGUL_BEFORE = regex.compile(r"\p{Hangul}*"), regex.compile(r"(?r)\p{Hangul}*")
_TAIL = regex.compile(r"[\"'”’」』)\]>]*(\p{Hangul}*)")  # a particle follows any closing mark

# Letters as Unicode decomposes a syllable: vowels, and then final consonants.
_A, _AE, _EO, _YEO, _O, _WA, _WAE, _OE, _U, _WEO, _EU, _I = "ᅡᅢᅥᅧᅩᅪᅫᅬᅮᅯᅳᅵ"
_N, _D, _L, _M, _B, _S, _SS = "ᆫᆮᆯᆷᆸᆺᆻ"
_CONTRACTED = {_A: _A + _EU, _EO: _EO + _EU, _AE: _AE + _A, _YEO: _YEO + _I, _WA: _O, _WEO: _U, _WAE: _OE}


def _syllables(pattern: regex.Pattern[str], text: str) -> str:
    found = pattern.match(text)
    return found[0] if found else ""


def _letters(syllable: str) -> tuple[str, str, str]:
    letters = unicodedata.normalize("NFD", syllable)
    return letters[:1], letters[1:2], letters[2:]


@memoised
def _verb_stems(syllable: str, after: str) -> frozenset[str]:
    """The ends of the dictionary forms that a syllable may be conjugated from, given the rest of its word."""
    initial, vowel, final = _letters(syllable)
    has_ending = bool(_ENDING.match(after))
    stems = [vowel + final] if has_ending else []
    if final in (_N, _L, _M, _B) and (has_ending or not after):  # an ending has become its last consonant
        stems += [vowel, vowel + _L] if final != _B or after[:1] in ("니", "시") else []
    if final in ("", _SS) and (has_ending or not after + final):  # 아 or 어 has merged with its vowel
        stems += _CONTRACTED.get(vowel, "")
    stems += _irregular_stems(vowel, final, after[:1])
    return frozenset(" ".join(unicodedata.normalize("NFC", initial + stem) + "다") for stem in stems)


def _irregular_stems(vowel: str, final: str, following: str) -> Iterator[str]:
    before_vowel = following in tuple("어아었았으은을")
    if final == _L and following in tuple("라러랐렀"):
        yield vowel + "르"  # 골라 is 고르다
    elif final == _L and before_vowel:
        yield vowel + _D  # 물어 is 묻다
    elif not final and following in tuple("는니세시십셨신"):
        yield vowel + _L  # 여세요 is 열다
    elif not final and following in tuple("우운울움워웠와왔"):
        yield vowel + _B  # 쉬운 is 쉽다
    elif not final and before_vowel:
        yield vowel + _S  # 지어 is 짓다


def _last_sound(noun: str) -> str | None:
    """Its final consonant, or "" for a vowel. How a foreign word is read is not known, unless it is spelled out."""
    last = noun.rstrip("\"'”’」』)]>")[-1:]
    if last.isascii() and (last.isdigit() or regex.search(r"(?<![A-Za-z])[A-Z]{1,3}$", noun)):
        return _L if last in "178LR" else _M if last in "036MN" else ""
    return _letters(last)[2] if last and _HANGUL.fullmatch(last) else None


def _agreeing(tail: str, sound: str | None) -> str | None:
    """The particles that follow a noun, with the first in the form for its last sound; None if that takes a guess."""
    for pair in _ALTERNATING if regex.match(_PARTICLE, tail) else ():
        written = next((one for one in pair if tail.startswith(one)), None)
        if written and (written != "이" or tail == "이"):
            after_vowel = sound == "" or (sound == _L and pair[1] == "로")
            return None if sound is None else pair[after_vowel] + tail.removeprefix(written)
    return tail


class Korean(Unspaced):
    """It has spaces, but between phrases: a term is found syllable by syllable, as in a language without them."""

    spaced = True
    bleu_tokeniser, word = Language.bleu_tokeniser, Language.word

    def conjugates(self, term: str) -> bool:
        return len(term) > 1 and term.endswith("다")

    def forms(self, term: str) -> tuple[str, ...]:
        """A verb up to its ending, which the model adds."""
        if not self.conjugates(term):
            return (term,)
        initial, vowel, final = _letters(term[-2])
        stems = [term[-2]]
        if final in ("", _L):
            stems += (unicodedata.normalize("NFC", initial + vowel + one) for one in (_B, _N, _L, ""))
        stems += {"하": "해했", "되": "돼됐"}.get(term[-2], "")
        return tuple(dict.fromkeys([term, *(term[:-2] + stem for stem in stems)]))

    def continues_word(self, piece: str) -> bool:
        is_joined = regex.match(rf"{_PARTICLE}|{_LIGHT_VERB}|{_ENDING.pattern}|[들입]", piece)
        return super().continues_word(piece) and not is_joined

    def readings_at(self, tokens: Sequence[Token], index: int) -> frozenset[str]:
        text = tokens[index].text
        if not "가" <= text <= "힣":
            return self.readings(text)
        return self.readings(text) | _verb_stems(text, _syllables(_HANGUL, text_after(tokens, index))[:1])

    def has_edges(self, term: Sequence[str], tokens: Sequence[Token], first: int, last: int) -> bool:
        """One syllable more makes another word (사용자 is not 사용), and two make a compound (첨부파일)."""
        before = text_before(tokens, first)
        left = _syllables(_HANGUL_BEFORE, before) if _HANGUL.fullmatch(term[0]) else ""
        right = _syllables(_HANGUL, text_after(tokens, last)) if _HANGUL.fullmatch(term[-1]) else ""
        if self.conjugates("".join(term)):
            return not before[-1:].isalnum() if len(term) < 3 else len(left) != 1 or left in _PREFIXES
        has_space = any(tokens[index].end < tokens[index + 1].start for index in range(first, last))
        if first == last or has_space:
            return not left and bool(_ATTACHED.match(right))
        return (len(left) != 1 or left in _PREFIXES) and bool(_ATTACHED.match(right) or not _ATTACHED.match(right[1:]))

    def fit(self, slot: Slot) -> Iterable[Fitting]:
        (start, end), term = slot.span, slot.term
        written = slot.text[start:end]
        if self.conjugates(term) and not slot.native:  # a model that copies a verb may treat it as a noun
            return [Fitting((slot.span, written), sure=term not in written or written.endswith(term))]
        if slot.native:
            noun = self._own_noun(slot)
        else:
            found = regex.search(r"(?i)" + r"\s*".join(map(regex.escape, term.replace(" ", ""))), written)
            noun = (written[: found.end()], found.end()) if found else None
        if noun is None:
            return []
        text, end = noun[0], start + noun[1]
        tail = _TAIL.match(slot.text, end)
        assert tail is not None
        particles = tail[1] if slot.text.startswith("(", tail.end()) else _agreeing(tail[1], _last_sound(text))
        others = ((tail.span(1), particles),) if particles and particles != tail[1] else ()
        return [Fitting(((start, end), text), others, sure=particles is not None)]

    def _own_noun(self, slot: Slot) -> tuple[str, int] | None:
        """What to write for the model's own noun, and that noun's length, if its particles are plain to see."""
        *earlier, last = slot.text[slice(*slot.span)].split(" ")
        if any(slot.joined) or not (found := _OWN_NOUN.fullmatch(last)):
            return None
        noun, tail = found[1], found[2]
        length, is_verb = sum(len(word) + 1 for word in earlier) + len(noun), regex.match(_LIGHT_VERB, tail)
        if self.conjugates(slot.term):
            return (slot.term[:-2], length) if is_verb and slot.term.endswith("하다") else None
        # The 이 of 디스플레이 has the wrong form for a particle.
        is_doubtful = _agreeing(tail, _last_sound(noun)) not in (tail, None) or (
            not is_verb and (slot.use is Use.VERB or _UNCERTAIN_END.search(last))
        )
        return None if is_doubtful else (slot.term, length)
