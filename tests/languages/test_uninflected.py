"""Terms and checks in Japanese, Chinese and Korean, on a scripted back end."""

import pytest
from support.scripted import ScriptedBackend, linked

from termweave import Glossary, Translator
from termweave.backends.protocol import Capability
from termweave.languages import language_of
from termweave.languages.grammar import Slot
from termweave.text.edits import Edited


def fitted(language, marked, term, **options):
    """The text with the term in place of the words in brackets, and "?" if its form is unsure."""
    start, end, text = marked.index("["), marked.index("]") - 1, marked.replace("[", "").replace("]", "")
    fittings = language_of(language).fit(Slot(text, (start, end), term, **options))
    return [Edited(text, [one.term, *one.others]).text + "?" * (not one.sure) for one in fittings]


@pytest.mark.parametrize(
    ("language", "marked", "term", "expected"),
    [
        ("ja", "[ディレクトリ]を開く", "フォルダー", "フォルダーを開く"),
        ("ja", "新しい[書類]です", "文書", "新しい文書です"),
        ("ja", "設定を[記録]します", "保存する", "設定を保存します"),
        ("ja", "[ディレク]トリを開く", "フォルダー", None),
        ("ja", "[書類]棚を開く", "文書", None),
        ("ja", "読み[取込]を行う", "入力", None),
        ("ja", "窓を[開け]ます", "開く", None),
        ("zh", "您的[目录]已删除", "文件夹", "您的文件夹已删除"),
        ("zh", "[目录]。", "文件夹", "文件夹。"),
        ("zh", "打开子[目录]。", "文件夹", None),
        ("ko", "[디렉터리를] 여세요", "서랍", "서랍을 여세요"),
        ("ko", "[서랍이] 없습니다", "폴더", "폴더가 없습니다"),
        ("ko", "[폴더로는] 안 됩니다", "서랍", "서랍으로는 안 됩니다"),
        ("ko", "[서랍으로] 이동", "파일", "파일로 이동"),
        ("ko", "[폴더와] 파일", "서랍", "서랍과 파일"),
        ("ko", "[폴더들을] 여세요", "서랍", "서랍들을 여세요"),
        ("ko", "[폴더에서] 찾기", "서랍", "서랍에서 찾기"),
        ("ko", "“[폴더]”를 여세요", "서랍", "“서랍”을 여세요"),
        ("ko", "[주소를] 입력", "URL", "URL을 입력"),
        ("ko", "[주소를] 입력", "Link", "Link를 입력?"),
        ("ko", "[기록합니다]", "저장하다", "저장합니다"),
        ("ko", "[카탈로그를] 여세요", "목록", "목록을 여세요"),
        ("ko", "[카메라를] 켜세요", "사진기", "사진기를 켜세요"),
        ("ko", "[시간제한을] 설정", "만료", "만료를 설정"),
        ("ko", "[매크로] 실행", "명령", None),
        ("ko", "[해상도] 변경", "화질", None),
        ("ko", "[디스플레이] 설정", "화면", None),
        ("ko", "폴더를 [엽니다]", "개방", None),
    ],
)
def test_a_term_replaces_a_word_whose_edges_are_certain(language, marked, term, expected):
    assert fitted(language, marked, term) == ([expected] if expected else [])


@pytest.mark.parametrize(
    ("language", "marked", "term"),
    [("ja", "[書類棚]を", "文書"), ("zh", "[子目录]。", "文件夹"), ("ko", "[첨부파일을]", "문서")],
)
def test_a_word_that_translates_more_than_the_term_stays(language, marked, term):
    assert fitted(language, marked, term, joined=(True, False)) == []


def test_a_function_words_character_may_be_the_rest_of_the_word():
    assert fitted("zh", "此[目]的。", "用途", share=lambda span: 0.8 * (span == (2, 3))) == []


@pytest.mark.parametrize(
    ("language", "marked", "term", "expected"),
    [
        ("zh", "打开[文件夹]。", "文件夹", "打开文件夹。"),
        ("ja", "[開き]ます", "開く", "開きます"),
        ("ja", "[開く]します", "開く", "開くします?"),
        ("ko", "[서랍를] 여세요", "서랍", "서랍을 여세요"),
        ("ko", "[폴더이] 없습니다", "폴더", "폴더가 없습니다"),
        ("ko", "[폴더입니다]", "폴더", "폴더입니다"),
        ("ko", "[폴더을](를) 여세요", "폴더", "폴더을(를) 여세요"),
        ("ko", "[저장하다를] 누르세요", "저장하다", "저장하다를 누르세요?"),
    ],
)
def test_a_forced_term_is_confirmed_or_corrected(language, marked, term, expected):
    assert fitted(language, marked, term, native=False) == [expected]


def test_particles_and_pronouns_may_follow_a_required_term():
    assert [language_of("ko").continues_word(piece) for piece in ("를", "에서", "합니다", "쇠")] == [False] * 3 + [True]
    assert [language_of("ar").continues_word(piece) for piece in ("ها", "س")] == [False, True]


def translate(source, script, pair, terms=()):
    backend = ScriptedBackend(script, Capability.CONSTRAIN | Capability.ALIGN, pair)
    [result] = Translator(backend).translate([source], Glossary(terms))
    return result.text, [notice.kind for notice in result.warnings]


def test_a_korean_particle_follows_the_term_that_replaces_its_noun():
    source = "Open the folder."
    draft = linked(source, "디렉터리를 여세요.", [2, 0, 3])
    assert translate(source, lambda request: draft, ("en", "ko"), {"folder": "서랍"}) == ("서랍을 여세요.", [])


def test_a_switched_noun_gets_no_warning():
    def script(request):
        return "请打开文件夹。" if "文件夹" in request.text else "请打开目录吧。"

    assert translate("Open the folder.", script, ("en", "zh"), {"folder": "文件夹"}) == ("请打开文件夹。", [])


@pytest.mark.parametrize(
    ("language", "source"),
    [("ja", "最終電車がもう出てしまったので早く帰った。"), ("zh", "因为末班车已经开走了所以我们早回家。")],
)
def test_a_dropped_clause_is_seen_without_spaces(language, source):
    last = len(source) - 1
    draft = linked(source, "We left early.", [last - 3, last - 2, last - 4, last])
    assert translate(source, lambda request: draft, (language, "en"))[1] == ["omission"]


@pytest.mark.parametrize(
    ("source", "answer", "pair", "kinds"),
    [
        ("It costs 350.", "价格是三百五十。", ("en", "zh"), []),
        ("It costs 350.", "价格是很多。", ("en", "zh"), ["placeholder"]),
        ("ファイルを開いてください。", "ファイルを開いてください。", ("ja", "en"), ["untranslated"]),
        ("Please close every open window.", "every open windowを閉じて。", ("en", "ja"), ["untranslated"]),
        ("Open Windows Update.", "Windows Updateを開く。", ("en", "ja"), []),
    ],
)
def test_numbers_and_copies(source, answer, pair, kinds):
    assert translate(source, lambda request: answer, pair)[1] == kinds
