"""Finding a term, as a target and as a source, in languages that join or inflect their words in other ways."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from termweave import Entry, Glossary
from termweave.glossary.finding import find_targets
from termweave.languages import language_of

# A language, a term, the texts that hold it, and those that don't.
BOTH_WAYS = [
    (
        "ja",
        "開く",
        "開く 開いて 開きます 開かない 開けば 開こう 開かれた 開き、",
        "開始する 開けて 開設",
    ),
    ("ja", "泳ぐ", "泳いで 泳げる 泳ぎたい", "泳いて 水泳"),
    ("ja", "選ぶ", "選んだ お選びください 選べません", "選択 選び出す"),
    ("ja", "閉じる", "閉じて 閉じます 閉じられた 閉じれば 閉じない", "閉める 閉鎖 閉じ込める"),
    ("ja", "見る", "見て 見ます 見られる", "見本 見せる 意見ない"),
    ("ja", "返す", "値を返します 返さない", "繰り返します 返る 返信"),
    ("ja", "示す", "を示して", "表示して 表示する"),
    ("ja", "行く", "駅に行って 行きます", "設定を行って 行われ"),
    ("ja", "行う", "設定を行って 行われ", "駅に行って 行きます"),
    ("ja", "保存する", "保存して 保存します 保存された 保存できない", "保存先"),
    ("ja", "新しい", "新しく 新しかった 新しければ", "新規 新たな"),
    ("ja", "ファイルを開く", "ファイルを開いて", "ファイルを開始"),
    ("ja", "ログ", "ログを ログファイル アクセスログ", "カタログ ログイン ブログ"),
    ("ja", "ファイル", "ログファイル ファイル名", "プロファイル"),
    ("ja", "API", "このAPIを ＡＰＩを", "RAPID"),
    ("ja", "ガイド", unicodedata.normalize("NFD", "ガイドを"), "カイト"),
    ("zh", "文件夹", "打开文件夹。", "打开文件"),
    ("ko", "폴더", f"폴더를 폴더에서는 폴더들이 하위폴더 {unicodedata.normalize('NFD', '폴더가')}", "폴란드"),
    ("ko", "사용", "사용하세요 사용을 재사용 사용됩니다", "사용자를 사용자"),
    ("ko", "열", "열을 열", "문자열을 열쇠"),
    ("ko", "저장하다", "저장합니다 저장했습니다 저장하세요 저장할 저장해", "저장소"),
    ("ko", "열다", "여세요 엽니다 열었습니다 열기", "여름 열쇠"),
    ("ko", "고르다", "골라 고릅니다 고른", "고양이"),
    ("ko", "바꾸다", "바꿔 바꿨습니다 바꾸면", "바다"),
    ("ko", "쉽다", "쉬운 쉽습니다", "쉼표"),
    ("ar", "مجلد", "المجلد بالمجلد وللمجلد مجلدات مجلدك مجلداتهم مجلدين مُجَلَّدٌ مجـلد", "مجلس جلد"),
    ("ar", "رسالة", "رسالتك الرسائل برسالتين", "إرسال"),
    ("ar", "خطأ", "أخطاء الأخطاء", "خط خطة"),
    ("ar", "رابط", "بالروابط", "ربط"),
    ("ar", "لغة", "للغة اللغات", "غة"),
    ("ar", "إعداد", "الاعدادات", "عدد"),
    ("ar", "صف", "الصف صفوف", "وصف"),
    ("ar", "مكتب", "مكتبه مكاتب", "المكتبة"),
    ("ar", "حديث", "الحديث", "تحديث"),
    ("ar", "حفظ", "يحفظ احفظ سيحفظها حفظت", "محفظة"),
    ("ar", "أضاف", "يضيف أضف", "ضيف"),
    ("ar", "API", "الـAPI", "RAPID"),
    ("fi", "kansio", "kansiossasi kansioihinkin kansiostaan", "kansa kansi"),
    ("fi", "tallentaa", "tallennetut tallentaako", "talli"),
    ("fi", "sovellus", "sovelluksestaan sovelluksiamme", "soveltaa"),
    ("sv", "installera", "installerades installerade", "installation"),
    ("de", "haptisch", "haptische haptischen", "Haptik"),
]
AS_TARGET = [
    ("ja", "取り付ける", "取りつけて 取付けた", "取り消す"),
    ("fi", "zorbaus", "zorbauksen zorbauksissa zorbausta", "zorbata"),
    ("fi", "asentaa", "asentamisen asennettujen", "asenne"),
    ("de", "zugreifen", "zugegriffen zuzugreifen", "Zugriff"),
    ("de", "Aufruf", "Aufrufen", "Aufrufer"),
    ("sv", "kontakt", "kontakterna kontaktens", "kontakta"),
]


def finds_target(term, text, language):
    return bool(find_targets(Entry("x", (term,)), text, language))


def finds_source(term, text, language):
    return bool(Glossary({term: "x"}).match(text, language))


@pytest.mark.parametrize(
    ("finds", "language", "term", "present", "absent"),
    [*((finds_target, *case) for case in BOTH_WAYS + AS_TARGET), *((finds_source, *case) for case in BOTH_WAYS)],
)
def test_a_term_is_found_in_its_forms_only(finds, language, term, present, absent):
    assert [text for text in f"{present} {absent}".split() if finds(term, text, language)] == present.split()


@pytest.mark.parametrize(
    ("language", "term", "text", "found"),
    [
        ("ar", "لوحة مفاتيح", "اكتب بلوحة المفاتيح", "بلوحة المفاتيح"),
        ("ar", "الملف المؤقت", "احذف ملفات مؤقتة", "ملفات مؤقتة"),
        ("ko", "작업 폴더", "새 작업폴더를 여세요", "작업폴더"),
        ("ja", "読み込む", "設定を読み込んでいます", "読み込ん"),
    ],
)
def test_the_span_of_a_term(language, term, text, found):
    [(start, end)], [match] = (
        find_targets(Entry("x", (term,)), text, language),
        Glossary({term: "x"}).match(text, language),
    )
    assert text[start:end] == text[match.start : match.end] == found


def test_a_korean_term_is_not_made_of_two_words_halves():
    assert not finds_target("사용자", "미사용 자동 삭제", "ko")


def test_a_source_may_lack_its_last_long_vowel():
    assert finds_source("フォルダー", "フォルダを開く", "ja")


@pytest.mark.parametrize(
    ("language", "term", "same", "inflected"), [("ja", "開く", "開くと", "開いて"), ("ar", "مجلد", "بالمجلد", "مجلدات")]
)
def test_an_exact_target_keeps_its_letters(language, term, same, inflected):
    found = [bool(find_targets(Entry("x", (term,), exact=True), text, language)) for text in (same, inflected)]
    assert found == [True, False]


@pytest.mark.parametrize(
    ("language", "terms"),
    [("ja", "開く 泳ぐ 話す 待つ 選ぶ 送る 閉じる 保存する"), ("ar", "مجلد جهاز رسالة حفظ أرسل")],
)
def test_each_form_that_a_model_may_be_given_is_found_again(language, terms):
    for term in terms.split():
        forms = language_of(language).forms(term)
        assert len(forms) > 3
        assert [form for form in forms if not finds_target(term, form, language)] == []


_LETTERS = {"ja": "行っ見るすしいログーA 、", "ko": "하다열여를이 Aᆯ", "ar": "الوبيتهةَـ A", "fi": "aäinst -"}


@given(st.data(), st.sampled_from(sorted(_LETTERS)))
def test_any_text_gives_spans_within_it(data, language):
    term, text = (
        data.draw(st.text(_LETTERS[language], min_size=1, max_size=size).filter(str.strip)) for size in (5, 15)
    )
    assert language_of(language).forms(term)[0] == term
    matches = [(match.start, match.end) for match in Glossary({term: "x"}).match(text, language)]
    assert all(
        0 <= start < end <= len(text) for start, end in find_targets(Entry("x", (term,)), text, language) + matches
    )
