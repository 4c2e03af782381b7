import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers.errors import InputError
from helpers.text import normalize
from helpers.text.korean.numerals import native, sino


def cases(table):
    pairs = [line.strip().split(" -> ") for line in table.strip().splitlines()]
    return pytest.mark.parametrize(("written", "spoken"), pairs)


@cases("""
    3,005원 -> 삼천오 원
    110000 -> 십일만
    10,000 -> 만
    100010000 -> 일억 일만
    1,000,000,000,000 -> 일조
    3.5 -> 삼 점 오
    0.05초 -> 영 점 영오 초
    .5 -> 영 점 오
    -5도 -> 영하 오 도
    영하 -5℃ -> 영하 오 도
    −3 -> 마이너스 삼
    50% -> 오십 퍼센트
    1만 5천 원 -> 만 오천 원
    1억 2000만 원 -> 일억 이천만 원
    3조 원 -> 삼조 원
    1.5만 명 -> 일 점 오만 명
    10여 명 -> 십여 명
    1만큼 -> 일만큼
    7을 골랐다 -> 칠을 골랐다
""")
def test_plain_numbers_are_sino_korean(written, spoken):
    assert normalize(written) == spoken


@cases("""
    3명 -> 세 명
    3 명 -> 세 명
    20살 -> 스무 살
    21살 -> 스물한 살
    75살 -> 일흔다섯 살
    101마리 -> 백한 마리
    0개 -> 영 개
    2개씩 -> 두 개씩
    2잔이랑 -> 두 잔이랑
    1번째 -> 첫 번째
    11번째 -> 열한 번째
    3째 -> 셋째
    제3장 -> 제삼 장
    3, 4명 -> 세, 네 명
    1.5시간 -> 일 점 오 시간
    2박 3일 -> 이 박 삼 일
    4인분 -> 사 인분
""")
def test_the_counter_chooses_the_number_system(written, spoken):
    assert normalize(written) == spoken


@cases("""
    3달 -> 세 달
    3달러 -> 삼 달러
    3개월 -> 삼 개월
    2시간 -> 두 시간
    48시간 -> 사십팔 시간
    18시 -> 십팔 시
    하루에 3번 -> 하루에 세 번
    4번 봤어요 -> 네 번 봤어요
    4번 출구 -> 사 번 출구
    4번을 누르세요 -> 사 번을 누르세요
    트럭 10대 -> 트럭 열 대
    2대를 팔았다 -> 두 대를 팔았다
    20대 후반 -> 이십 대 후반
    세계 3대 폭포 -> 세계 삼 대 폭포
    손님 3분이 오셨다 -> 손님 세 분이 오셨다
    손님이 3분 후에 온다 -> 손님이 삼 분 후에 온다
    종이 3장 -> 종이 세 장
    3장 2절 -> 삼 장 이 절
    책 2권을 읽었다 -> 책 두 권을 읽었다
    제2권 -> 제이 권
""")
def test_context_settles_a_counter_with_two_meanings(written, spoken):
    assert normalize(written) == spoken


@cases("""
    6월 10일 -> 유월 십 일
    10월 6일 -> 시월 육 일
    3시 15분 -> 세 시 십오 분
    09시 05분 -> 아홉 시 오 분
    2024-06-01에 -> 이천이십사 년 유월 일 일에
    2024. 3. 9. 개교 -> 이천이십사 년 삼월 구 일 개교
    12/25까지 -> 십이월 이십오 일까지
    3:05에 -> 세 시 오 분에
    09:00~18:30 -> 아홉 시에서 십팔 시 삼십 분
    7pm -> 오후 일곱 시
    8·15 -> 팔일오
    4.19 혁명 -> 사일구 혁명
""")
def test_dates_and_times(written, spoken):
    assert normalize(written) == spoken


@cases("""
    3/4 -> 사분의 삼
    1/2컵 -> 이분의 일 컵
    2½ -> 이와 이분의 일
    3~5명 -> 세 명에서 다섯 명
    2~3번 갔다 -> 두 번에서 세 번 갔다
    10~20% -> 십에서 이십 퍼센트
    2~3만 원 -> 이만에서 삼만 원
    1-2개 -> 한 개에서 두 개
    6~10월 -> 유월에서 시월
    월요일~금요일 -> 월요일에서 금요일
    101-2호 -> 백일 다시 이 호
    2:0 -> 이 대 영
    21:19로 이겼다 -> 이십일 대 십구로 이겼다
    3-1로 졌다 -> 삼 대 일로 졌다
    2+3=5 -> 이 더하기 삼은 오
    9 - 4 = 5 -> 구 빼기 사는 오
    v3.11.2 -> 버전 삼 점 십일 점 이
""")
def test_fractions_ranges_scores_and_sums(written, spoken):
    assert normalize(written) == spoken


@cases("""
    5km -> 오 킬로미터
    5 KM -> 오 킬로미터
    70㎏이다 -> 칠십 킬로그램이다
    25m² -> 이십오 제곱미터
    60km/h -> 시속 육십 킬로미터
    16GB -> 십육 기가바이트
    5g -> 오 그램
    5G -> 파이브지
    $1,200 -> 천이백 달러
    ₩3만 -> 삼만 원
""")
def test_units_and_money(written, spoken):
    assert normalize(written) == spoken


@cases("""
    010-0000-0000 -> 공일공 공공공공 공공공공
    (02) 123-4567 -> 공이 일이삼 사오육칠
    +82-10-1234-5678 -> 플러스 팔이 일공 일이삼사 오육칠팔
    1588-0000 -> 일오팔팔 공공공공
    119에 신고해 -> 일일구에 신고해
    119명이 신고했다 -> 백십구 명이 신고했다
    비밀번호는 2580 -> 비밀번호는 이오팔공
    007 -> 공공칠
    12345678901234567 -> 일이삼사오육칠팔구공일이삼사오육칠
""")
def test_numbers_that_name_something_go_digit_by_digit(written, spoken):
    assert normalize(written) == spoken


@cases("""
    USB -> 유에스비
    tv를 -> 티브이를
    U.S.A. -> 유에스에이
    NASA -> 나사
    Wi-Fi가 -> 와이파이가
    COVID-19 -> 코비드 십구
    MP3 -> 엠피쓰리
    R&D -> 알 앤 디
    ㄱ부터 -> 기역부터
    ㄲ과 ㅘ -> 쌍기역과 와
    ㄺ -> 리을기역
    ㅋㅋㅋ -> 크크크
""")
def test_letters_are_read_by_name(written, spoken):
    assert normalize(written) == spoken


@cases("""
    “좋아”라고 했다… -> 좋아라고 했다...
    사과(2개)는 -> 사과 두 개는
    준비물: 연필·공책 -> 준비물, 연필 공책
    정말？　３개！ -> 정말? 세 개!
    안\u200b녕 -> 안녕
""")
def test_typography_comes_down_to_the_tables_punctuation(written, spoken):
    assert normalize(written) == spoken


@pytest.mark.parametrize("text", ["東京タワー", "좋아 😀", "привет", "ありがとう", "안녕~", "가_나", "상표™"])
def test_what_has_no_reading_is_left_in_place(text):
    assert normalize(text) == text


def test_decomposed_text_reads_like_composed_text():
    assert normalize(unicodedata.normalize("NFD", "닭 3마리")) == "닭 세 마리"


def test_replacements_come_before_the_rules_and_may_hold_digits():
    assert (
        normalize("韓國 SQL 반 다스", {"韓國": "한국", "SQL": "시퀄", "반 다스": "6개"})
        == "한국 시퀄 여섯 개"
    )


def test_replacements_take_the_longest_match_and_do_not_chain():
    assert normalize("가나 가", [("가", "나"), ("가나", "다"), ("나", "라")]) == "다 나"


def test_replacements_leave_longer_words_and_numbers_alone():
    assert normalize("IT ITX 1등 21등", {"IT": "잇", "1등": "으뜸"}) == "잇 아이티엑스 으뜸 이십일 등"


@pytest.mark.parametrize("arguments", [(None,), (b"abc",), ("가", ["AI"]), ("가", {"": "나"})])
def test_wrong_arguments_are_refused(arguments):
    with pytest.raises(InputError):
        normalize(*arguments)


def test_a_number_too_long_for_int_is_still_read():
    assert normalize("7" * 5000 + "~" + "7" * 5000 + "개").count("칠") == 10_000


def value_of(words):
    total = group = digit = 0
    for syllable in words.replace(" ", ""):
        if syllable in "십백천":
            group, digit = group + (digit or 1) * 10 ** ("십백천".index(syllable) + 1), 0
        elif syllable in "만억조":
            total += (group + digit or 1) * 10_000 ** ("만억조".index(syllable) + 1)
            group = digit = 0
        else:
            digit = "영일이삼사오육칠팔구".index(syllable)
    return total + group + digit


@given(st.integers(0, 10**16 - 1))
def test_a_sino_korean_number_can_be_read_back(number):
    assert value_of(sino(number)) == number
    assert normalize(f"{number:,}") == sino(number)


def test_native_numbers_are_all_different():
    assert len({native(number) for number in range(1000)}) == 1000


PIECES = [
    *"0123456789 ,.-~:/+=%$°·()'_&#xmLGae",
    *"가시명번대분장만조월제째요일ㄱㅋㅏ½²㎞é😀\u1100\u1161\u11a8\u0301\u200b\n",
    *[
        "大",
        "あ",
        "$",
        "₩",
        "~~",
        "++",
        "금",
        "(금)",
        "ㅠ",
        "^",
        "/kg",
        "원",
        "은",
        "@",
        "(Zoom)",
        "→",
        "12/25",
    ],
    *["010", "2024", ",000", "km/h", "Wi", "Fi", "com", "요일", "월요일", "분의", "U.", "pm", "°C", "No."],
]
TRICKY_TEXT = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)
ANY_TEXT = st.text(st.characters(exclude_categories=()))


@settings(max_examples=600)
@given(TRICKY_TEXT | ANY_TEXT)
def test_any_text_normalises_to_a_fixed_point_without_digits_or_letters(text):
    once = normalize(text)
    assert normalize(once) == once
    assert not re.search("[0-9A-Za-zㄱ-ㅣ\u1100-\u1112\u1161-\u1175\u11a8-\u11c2]", once)


def test_pm_is_no_time_of_day_after_a_name_or_before_a_decimal():
    assert normalize("A4 PM2.5") == "에이포 피엠 이 점 오" and normalize("4 PM에") == "오후 네 시에"
