"""Dates and times, rewritten as plain numbers with Korean words."""

import re
from math import gcd

from helpers.text.korean.counters import ALONE, END, START, context, one_of
from helpers.text.korean.numerals import digit_by_digit, sino
from helpers.text.korean.particles import reword

YEAR, MONTH, DAY = r"(?:19|20)[0-9]{2}", r"(1[0-2]|0?[1-9])", r"([12][0-9]|3[01]|0?[1-9])"
WEEKDAY = "[월화수목금토일]"
SCORE = re.compile("이[겼기긴겨]|졌|패[했배하]|승리|비[겼기긴]|꺾|앞[서섰]|스코어|점수|비율|[완압역][승패전]")

# Clues to whether 3/4 is a share or a day. Each pair looks before it, and after it.
MEASURES = one_of(
    "컵 큰술 작은술 스푼 숟 조각 쪽 인치 이상 이하 미만 정도 수준 가량 만큼 크기 지점 배속 박자"
)
REACHING = one_of("불과 해당 달하 달한 달해 그치 그쳤 그친 가까 가깝 못 줄었 줄어 줄인 감소 떨어 채워 축소")
SHARE = (
    re.compile(
        r"(?:(?<![회강논문협합])의|(?<![가-힣])약|전체|분수|확률[은이]?|비율[은이]?|=) ?$|(?<![0-9가-힣)])-$"
    ),
    re.compile(
        rf"(?:~[0-9]/[0-9])? ?(?:{MEASURES}|[개배모통](?![가-힣]))|[-+×*÷/ 0-9.]*="
        rf"|(?:에도?|까지|으?로) ?{REACHING}"
    ),
)
HEADINGS = one_of("날짜 일시 일자 기간 기한 마감 마감일 오늘 내일 모레 어제 생일 오는 지난 일정 예정일")
EVENTS = one_of("오전 오후 아침 저녁 밤 마감 출발 도착 개봉 출시 발매 오픈 예정 휴무 휴강 시행 이후 이전")
DATE = (
    re.compile(
        rf"{HEADINGS}[은는이가]? ?[:(]? ?$|(?:[0-9]년|[0-9]/[0-9]{{1,2}}(?:\(.\))? ?[~-]|(?<![0-9])~) ?$"
    ),
    re.compile(
        rf" ?\({WEEKDAY}| {WEEKDAY}(?:요일|(?![가-힣]))|에|부터|까지|[일자날](?![가-힣])|자로| ?~| ?{EVENTS}"
        r"|-[0-9]{1,2}/| [0-9]{1,2}[:시]"
    ),
)


def dates(text: str) -> str:
    """2024-03-01, 2024. 3. 1., and days of history such as 8·15, which are named by their digits."""
    text = reword(
        rf"{ALONE}([12][0-9]{{3}})([-./]) ?{MONTH}\2 ?{DAY}{END}(?:\.(?= ?[가-힣(~]))?일?",
        r"\1년 \3월 \4일",
        text,
    )
    padded = r"(0[1-9]|1[0-2])\2(0[1-9]|[12][0-9]|3[01])"
    text = reword(
        rf"(?<![vV]){ALONE}([2-9][0-9])([./]){padded}{END}(?:\.(?= ?[(~]))?", r"\1년 \3월 \4일", text
    )
    text = reword(
        rf"{ALONE}({YEAR})\.(0[1-9]|1[0-2]){END}(?= ?(?:~|기준|부터|까지|현재))", r"\1년 \2월", text
    )
    text = re.sub(rf"(?<=월)( ?~ ?{YEAR})\.(0[1-9]|1[0-2]){END}", r"\1년 \2월", text)
    text = re.sub(rf"{ALONE}([1-4])/4 ?분기", lambda quarter: f"{sino(int(quarter[1]))}사 분기", text)
    event = one_of("절 운동 전쟁 혁명 민주 사태 사건 광복 항쟁 선언 테러")
    return re.sub(
        rf"{ALONE}{MONTH}(?:·|\.(?=[0-9]{{1,2}} ?{event})){DAY}{END}",
        lambda day: sino(int(day[1])) + (sino(int(day[2])) if "0" in day[2] else digit_by_digit(day[2])),
        text,
    )


def short_dates(text: str) -> str:
    """12/25 and 3.14(금), which have no year."""

    def read(day: re.Match[str]) -> str:
        last = f"~{day[3]}일" if day[3] else ""
        return f"{day[1]}월 {day[2]}일{last}" if _is_date(day[1], day[2], day) else day[0]

    # A hyphen may join two of them, so it does not make a chain here.
    text = reword(
        rf"(?<![0-9])(?<![0-9][./:]){MONTH}/{DAY}(?:~{DAY})?(?![0-9]|[./:][0-9]|,[0-9]{{3}})(?:일(?![가-힣]))?",
        read,
        text,
    )
    text = re.sub(rf"{ALONE}{MONTH}\. ?{DAY}\.?(?= ?\({WEEKDAY}(?:요일)?\))", r"\1월 \2일", text)
    return reword(rf"(?<=[0-9]일) ?\(({WEEKDAY})(?:요일)?\)", r" \1요일", text)


def _is_date(month: str, day: str, found: re.Match[str]) -> bool:
    before, after = context(found)
    for (leads, follows), is_date in ((SHARE, False), (DATE, True)):
        if leads.search(before) or follows.match(after):
            return is_date
    if found[3] or found[0].endswith("일") or "0" in (month[0], day[0]):
        return True
    # With no clue, the numbers decide: hardly anyone writes twelve twenty-fifths, or six ninths.
    top, bottom = int(month), int(day)
    if top >= bottom:
        return top > 5 or top != bottom + 1
    return bottom not in ((12, 16, 20, 25, 30) if top == 1 else (16,)) and (
        bottom > 10 or gcd(top, bottom) > 2
    )


def weekday_ranges(text: str) -> str:
    """월~금."""
    last = rf"(?!\1)({WEEKDAY})(?:요일|(?=(?:[은는에도만의]|까지|에[는만도])?(?![가-힣])))"
    return reword(rf"(?<![가-힣])(?!일-)({WEEKDAY})(?:[ -]*~[ -]*|-){last}", r"\1요일부터 \2요일", text)


def times(text: str) -> str:
    """3:15 is a time of day; 6:4 is a score or a ratio."""

    def clock(time: re.Match[str]) -> str:
        if not time[3] and SCORE.search(" ".join(context(time))):
            return time[0]
        rest = [f" {int(n)}{unit}" for n, unit in ((time[2], "분"), (time[3], "초")) if n and int(n)]
        half = {"a": "오전 ", "p": "오후 ", "": ""}[(time[4] or "").lower()]
        half = "" if context(time)[0].rstrip().endswith(("오전", "오후")) else half
        return f"{half}{int(time[1])}시{''.join(rest)}"

    text = re.sub(r"(?<=[0-9])( ?[ap])\.m\.?", r"\1m", text, flags=re.IGNORECASE)
    text = re.sub(r"(?<![A-Za-z])([AP]M) ?([01]?[0-9]:[0-5][0-9])(?![0-9:])", r"\2\1", text)
    text = re.sub(rf"{START}([0-9]{{1,3}})h ?([0-9]{{1,2}})m(?![a-z])", r"\1시간 \2분", text)
    text = re.sub(
        rf"{START}(?<![A-Za-z])(1[0-2]|[1-9]) ?(?=[ap]m(?![a-z]|[0-9]+\.[0-9]))",
        r"\1:00",
        text,
        flags=re.IGNORECASE,
    )
    text = reword(
        r"(?<![0-9])(?<![0-9]:)(2[0-4]|[01]?[0-9]):([0-5][0-9])(?::([0-5][0-9]))?(?![0-9]|:[0-9])"
        r"(?: ?([aApP])[mM](?![a-zA-Z])|분)?",
        clock,
        text,
    )
    text = re.sub(r"(?<=[0-9])(?::| : )(?=[0-9])", " 대 ", text)
    return re.sub(
        rf"{ALONE}([0-9]{{1,3}})-([0-9]{{1,3}}){END}(?=으?로| ?[완압역]?[승패전])",
        lambda score: f"{score[1]} 대 {score[2]}" if SCORE.search(" ".join(context(score))) else score[0],
        text,
    )
