"""Japanese, by rule: a verb's class shows in its spelling, and a word's edges in the changes of script."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import regex

from termweave.languages.base import memoised, word_set
from termweave.languages.grammar import Fitting, Slot, Use
from termweave.languages.tokens import Token, words
from termweave.languages.unspaced import Chinese, Unspaced, text_after, text_before

# A consonant-stem verb's last kana, and what it becomes before ない, ます, ば, う and て.
_ROWS = {
    "う": tuple("わいえおっ"),
    "く": tuple("かきけこい"),
    "ぐ": tuple("がぎげごい"),
    "す": tuple("さしせそし"),
    "つ": tuple("たちてとっ"),
    "ぬ": tuple("なにねのん"),
    "ぶ": tuple("ばびべぼん"),
    "む": tuple("まみめもん"),
    "る": tuple("らりれろっ"),
}
_VOWEL_STEM_ENDS = "いきぎじちにひびみりえけげせぜてでねへべめれ見着出寝得似居煮経来"
# Verbs of their own, though they are spelled like the potential, passive or causative of another verb.
_DERIVED_STEMS = tuple(
    word_set(
        "続け 付け 着け つけ づけ 開け 空け 向け 届け 傾け 欠け 解け 溶け 抜け 焼け 砕け 裂け 退け 和らげ 繋げ "
        "任せ 合わせ 知らせ 済ませ 立て 建て 育て 並べ 浮かべ 進め 沈め 緩め 縮め 痛め 止め 込め 含め 詰め 絡め "
        "苦しめ 休め 入れ 切れ 割れ 折れ 破れ 売れ 知れ 触れ 生まれ 揃え 整え 違え 従え 叶え 添え 構え 震え"
    )
)
# The last part of a compound verb is often written in kana.
_IN_KANA = dict(
    pair.split(":")
    for pair in word_set(
        "付:つ 着:つ 掛:か 込:こ 出:だ 合:あ 上:あ 下:さ 替:か 換:か 返:かえ 直:なお 続:つづ 始:はじ "
        "切:き 取:と 入:い 立:た 止:と 留:と 回:まわ 過:す 通:とお 抜:ぬ 渡:わた 寄:よ 越:こ 分:わ "
        "当:あ 嵌:は 詰:つ 難:にく 易:やす"
    )
)
_VOICED = str.maketrans("かきくけこさしすたつとは", "がぎぐげござじずだづどば")

_KATAKANA = regex.compile(r"[\p{Katakana}ー]*")
_KATAKANA_BEFORE = regex.compile(r"(?r)[\p{Katakana}ー]*")
_CONJUGATES = regex.compile(r"\w[うくぐすつぬぶむるい]$")
_BEGINS_NOUN = regex.compile(r"\p{Han}[にはもし\p{Han}\p{Katakana}]")
_CLAUSE_END = r"(?![\p{Han}\p{Hiragana}])"
# What may follow each stem. After the stem of ます, a lone kanji with kana is the second half of a compound verb.
_AFTER_NEGATIVE = regex.compile("な[いかくけさ]|[ずぬざれせん]|ねば")
_AFTER_CONTINUATIVE = regex.compile(
    rf"ま[すしせ]|た[いくかがけ]|ながら|つつ|そう|やす|にく|づら|がた|{_CLAUSE_END}"
    r"|なさ|[にはも]|すぎ|はじめ|つづけ|し[まてた]|いた[しだ]|くださ|下さ|[始続過終難易方得直慣忘]"
    r"|\p{Han}(?:[がをにはのともへ]|(?!\p{Hiragana}))"
)
_AFTER_VOWEL_STEM = regex.compile(
    f"[てたろよずぬざ]|られ|させ|れ[ばるなま]|な[いかくけさ]|{_AFTER_CONTINUATIVE.pattern}"
)
_AFTER_SURU = rf"(?:[てたろ]|よう|な[いかくけさ]|{_AFTER_CONTINUATIVE.pattern})"
_SURU = regex.compile(rf"し{_AFTER_SURU}|さ[れせ]|す[るれべ]|せ[ずぬよざ]|でき")
_ADJECTIVE_ENDING = regex.compile(r"く|かっ|かろ|ければ|けれど|さ(?![れせ])|そう|すぎ|過ぎ|き(?![まっ])|げ")
_HAS_OBJECT = regex.compile(r"(?r)(?:を.*|\p{Han}{2}[はも])(?<![にへて]|まで)行")
# With "|" before the verb: 返す ends 繰り返す, 示す ends 表示する, and 見る ends 意見.
_ENDS_LONGER_VERB = regex.compile(
    r"\p{Han}[きぎちみりけ]\|[^\P{Han}始続過終直]|\p{Han}\|(?:\p{Han}す|[見出得着経来]る)$", regex.V1
)
_BOUND_PREFIXES = word_set("プロ コン イン アン ディ ディス エクス トランス")


@memoised
def _dictionary_endings(before: str, character: str, after: str) -> frozenset[str]:
    """What stands in a dictionary form for the last character of a conjugated stem."""
    found, is_stem = set[str](), _AFTER_VOWEL_STEM.match(after)
    if before:
        found.update(_consonant_stem_endings(before, character, after))
    if is_stem and character in _VOWEL_STEM_ENDS and not _BEGINS_NOUN.match(character + after):
        found |= {f"{character} る", *(["ず る"] if character == "じ" else [])}
    if _SURU.match(character + after):
        found.add("す る")
    if _ADJECTIVE_ENDING.match(after) and character.isalpha():
        found.add(f"{character} い")
    return frozenset(found)


def _consonant_stem_endings(before: str, character: str, after: str) -> Iterator[str]:
    if (before + character).endswith(_DERIVED_STEMS) and not after.startswith("ば"):
        return
    if (before[-1], character) == ("行", "っ"):  # 行く and 行う have this form in common
        yield "う" if _HAS_OBJECT.match(before) else "く"
        return
    for ending, (negative, continuative, conditional, volitional, shortened) in _ROWS.items():
        if (
            (character == negative and _AFTER_NEGATIVE.match(after))
            or (character == continuative and _AFTER_CONTINUATIVE.match(after))
            or (character == conditional and (after[:1] in "ばるれ" or _AFTER_VOWEL_STEM.match(after)))
            or (character == volitional and after[:1] == "う")
            or (
                character == shortened
                and after.startswith(("で", "だ") if ending in "ぐぬぶむ" else ("て", "た", "ちゃ"))
            )
        ):
            yield ending


def _is_part(left: str, length: int, right: str) -> bool:
    """Whether the katakana beside a term can be words of their own: ログ is in ログファイル, but not in カタログ."""
    shortest = max(2, 6 - length)
    is_chance = length < 3 and (bool(left and right) or (length == 1 and bool(left or right)))
    if is_chance or left in _BOUND_PREFIXES or right.startswith(tuple("ーンッャュョァィゥェォ")):
        return False
    return not any(0 < len(rest) < shortest for rest in (left.removesuffix("サブ"), right))


class Japanese(Unspaced):
    word = regex.compile(
        r"\p{Han}{1,2}\p{Hiragana}?|[\p{Katakana}ー]+|\p{Hiragana}{1,3}|[\p{L}--[\p{Han}\p{Hiragana}\p{Katakana}]]+",
        regex.V1,
    )
    numerals = Chinese.numerals
    before_noun = regex.compile(
        r"(?r)(?<![\p{Han}\p{Katakana}\p{Latin}ーおご])(?<!\p{Han}[きぎしちびみりえけげせてべめれ])"
    )
    after_noun = regex.compile(rf"(?=[をがはのにへともや]|で[^き]|から|まで|より|など|{_SURU.pattern})|(?!\p{{L}})")

    def conjugates(self, term: str) -> bool:
        return bool(_CONJUGATES.search(term))

    def part_of_speech(self, term: str) -> Use:
        """A noun may stand for a verb, as 保存 does for "save", so only a verb leaves no doubt."""
        return Use.VERB if regex.search(r"\w(?:する|(?<=\p{Han})\p{Hiragana}?[うくぐすぶむる])$", term) else Use.UNKNOWN

    @memoised
    def forms(self, term: str) -> tuple[str, ...]:
        """Up to the auxiliary, which the model adds."""
        stem, last = term[:-1], term[-1:]
        if not self.conjugates(term):
            endings: Iterable[str] = ()
        elif term.endswith("する"):
            stem, endings = term[:-2], ("します", "して", "した", "し", "され", "でき")
        elif last == "い":
            endings = ("く", "かった")
        elif last == "る" and stem[-1] in _VOWEL_STEM_ENDS:
            endings = ("ます", "て", "た", "", "られ")
        else:
            negative, continuative, _, _, shortened = _ROWS[last]
            shortened = "っ" if term.endswith("行く") else shortened
            past = (shortened + one for one in ("でだ" if last in "ぐぬぶむ" else "てた"))
            endings = (continuative + "ます", *past, continuative, negative + "れ", negative + "ない")
        return (term, *(stem + ending for ending in endings if len(stem + ending) > 1))

    def readings_at(self, tokens: Sequence[Token], index: int) -> frozenset[str]:
        character, after = tokens[index].text, text_after(tokens, index)
        found = self.readings(character)
        if len(character) > 1:
            return found
        if _KATAKANA.fullmatch(character) and not after.startswith("ー"):  # フォルダ is フォルダー
            return found | {f"{character} ー"}
        return found | _dictionary_endings(text_before(tokens, index), character, after[:3])

    def _spellings(self, term: Sequence[str]) -> Iterable[Sequence[str]]:
        return _verb_spellings("".join(term)) if self.conjugates("".join(term)) else []

    def has_edges(self, term: Sequence[str], tokens: Sequence[Token], first: int, last: int) -> bool:
        before, after = text_before(tokens, first), text_after(tokens, last)
        if self.conjugates("".join(term)):
            return len(term) > 3 or not _ENDS_LONGER_VERB.search(f"{before}|{''.join(term)}")
        rests = _KATAKANA_BEFORE.match(before), _KATAKANA.match(after)
        left, right = (
            one[0] if one and _KATAKANA.fullmatch(edge) else ""
            for one, edge in zip(rests, (term[0], term[-1]), strict=True)
        )
        return _is_part(left, len(term), right.removeprefix("ー") if len(term) > 2 else right)

    def fit(self, slot: Slot) -> Iterable[Fitting]:
        start, end = slot.span
        written, after = slot.text[start:end], slot.text[end:]
        if not slot.native:  # a model that copies a verb may treat it as a noun: 開くします
            is_copied = (
                self.conjugates(slot.term)
                and written == slot.term
                and regex.match("し[まてた]|さ[れせ]|する|ま[すし]|を", after)
            )
            return [Fitting((slot.span, written), sure=not is_copied)]
        is_noun = regex.fullmatch(r"[\p{Han}\p{Katakana}\p{Latin}ー・ の]{2,}", written)
        if is_noun and slot.term.endswith("する") and _SURU.match(after):
            return super().fit(replace(slot, term=slot.term.removesuffix("する")))
        return super().fit(slot) if is_noun and not self.conjugates(slot.term) else []


@memoised
def _verb_spellings(verb: str) -> list[list[str]]:
    """The kana within a compound may be left out (取扱う), as may those of a few verbs (表わす, 行なう)."""
    found = [verb, regex.sub(r"(?<=\p{Han})[いきしちびみりけ](?=\p{Han})|(?<=[表著現断賜])わ|(?<=行)な", "", verb)]
    compound = regex.fullmatch(r"(.*\p{Han}\p{Hiragana}?)(\p{Han})(\p{Hiragana}+)", verb)
    if compound and (kana := _IN_KANA.get(compound[2])) and compound[3] != "する":
        found += (compound[1] + first + kana[1:] + compound[3] for first in (kana[0], kana[0].translate(_VOICED)))
    return [words(one) for one in dict.fromkeys(found)]
