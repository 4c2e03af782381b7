"""What is written with digits: money, times, dates, measures and the rest, as a newsreader says them."""

import re
from collections.abc import Callable

from helpers.text.english.abbreviations import MONTH, MONTHS, any_of, spelled, table
from helpers.text.english.numerals import cardinal, digits, ordinal, pair, plural, year
from helpers.text.english.roman import HEADINGS
from helpers.text.english.vocabulary import is_common_word

Found = re.Match[str]
Reader = Callable[[Found], str]

# The repeats are bounded, since a rule that fails is tried again at each group.
WHOLE = r"(?:\d{1,3}(?:,\d{3}){1,8}(?!\d)|\d++)"
NUMBER = rf"(?<!\d)(?:{WHOLE}(?:\.\d++){{0,4}}|(?<![\w.])\.\d++)"
YEAR = r"(?:1\d|20)\d\d(?![.,]?\d)"
DAY = r"(3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?\b(?![.,:]\d)"
COUNTABLE = "people|years|days|hours|times|miles|feet|meters|dollars|pounds|euros|pages|words|votes|points"
COUNTABLE += "|lines|characters|bytes"
HALF_DAY = r" ?([AaPp])[Mm](?:\b\.?|(?=[A-Z]{1,2}T\b))"

CURRENCIES = table("$ dollar cent, £ pound penny, € euro cent, ¥ yen sen, ₩ won jeon, ₹ rupee paisa")
SCALES = table("k thousand, m million, mn million, b billion, bn billion, tn trillion")
UNITS = table(
    "km kilometer, m meter, cm centimeter, mm millimeter, mi mile, yd yard, ft foot, kg kilogram, g gram, "
    "mg milligram, lb pound, lbs pound, oz ounce, L liter, l liter, ml milliliter, mL milliliter, "
    "gal gallon, tsp teaspoon, tbsp tablespoon, h hour, hr hour, hrs hour, min minute, mins minute, "
    "sec second, ms millisecond, mph mile per hour, km/h kilometer per hour, kph kilometer per hour, "
    "m/s meter per second, KB kilobyte, kB kilobyte, MB megabyte, GB gigabyte, TB terabyte, "
    "Mbps megabit per second, Hz hertz, kHz kilohertz, MHz megahertz, GHz gigahertz, dB decibel, W watt, "
    "kW kilowatt, MW megawatt, V volt, kWh kilowatt-hour, kcal kilocalorie, °C degree celsius, "
    "°F degree fahrenheit, ° degree, ¢ cent, % percent"
)
PLURALS = table("foot feet, inch inches, penny pence, paisa paise")
UNITS |= table("MB/s megabyte per second, USD dollar, GBP pound, EUR euro")
UNITS |= table(
    "secs second, yr year, yrs year, wk week, wks week, mo month, mos month, yds yard, kgs kilogram, "
    "kms kilometer, rpm revolution per minute, fps frame per second, kbps kilobit per second, "
    "Gbps gigabit per second, px pixel"
)
UNCHANGING = ("yen", "sen", "won", "jeon", "percent", "hertz")


def unit_for(number: str, unit: str, singular: bool = False) -> str:
    """2, "mile per hour" -> miles per hour."""
    noun, _, rest = unit.partition(" ")
    if number != "1" and not singular and not noun.endswith(UNCHANGING):
        noun = PLURALS.get(noun, noun + "s")
    return f"{noun} {rest}"


def amount(number: str, unit: str, singular: bool = False) -> str:
    return f"{cardinal(number)} {unit_for(number, unit, singular)}"


def _describes(found: Found) -> bool:
    """A $5 bill is a five dollar bill."""
    return bool(re.search(r"\b[Aa]n? $", found.string[max(0, found.start() - 5) : found.start()]))


def money(found: Found) -> str:
    sign, number, scale = found[1], found[2], (found[3] or found[4] or "").lower()
    unit, small_unit = CURRENCIES[sign].split()
    whole, _, cents = number.partition(".")
    if scale:
        return f"{cardinal(number)} {SCALES.get(scale, scale)} {unit_for('', unit, _describes(found))}"
    if len(cents) != 2 or not cents.isdigit():
        return amount(number, unit, _describes(found))
    large = [amount(whole, unit)] if whole.strip("0") else []
    small = [amount(cents.lstrip("0"), small_unit)] if cents != "00" else []
    return " and ".join(large + small) or amount("0", unit)


def measure(found: Found) -> str:
    power = {"²": "square", "³": "cubic"}.get(found[4], "")
    unit = unit_for(found[1], UNITS[found[3]], found[2] == "-" or _describes(found))
    return f"{cardinal(found[1])} {power} {unit}"


def clock(found: Found) -> str:
    hour, minutes, seconds, half = str(int(found[1])), found[2] or "00", found[3], found[4]
    on_the_hour = "" if half else "o'clock" if 1 <= int(hour) <= 12 else "hundred"
    words = [cardinal(hour), on_the_hour if minutes == "00" else pair(minutes)]
    if seconds and seconds != "00":
        words += ["and", amount(seconds.lstrip("0"), "second")]
    return " ".join([*words, spelled(f"{half}m") if half else ""])


def month_named(written: str) -> str:
    return next(month for month in MONTHS if month.startswith(written[:3]))


def date(month: str, day: str, written_year: str) -> str:
    """Month first, as in America, unless that cannot be."""
    if int(month) > 12:
        month, day = day, month
    if not 1 <= int(month) <= 12:
        return f"{cardinal(day)} {cardinal(month)} {year(written_year)}"
    return f"{MONTHS[int(month) - 1]} {ordinal(day)}, {year(written_year)}"


def fraction(found: Found) -> str:
    whole, top, bottom = found.groups()
    is_part = bottom in ("16", "32", "64", "100") or found.string.startswith((" of ", " inch"), found.end())
    if int(top) >= int(bottom) or (int(bottom) > 10 and not is_part):
        return f"{whole or ''} {top} {bottom}"  # 24/7, 9/11
    part = {"2": "half", "4": "quarter", "100": "hundredth"}.get(bottom) or ordinal(bottom)
    if whole and top == "1":
        return f"{whole} and {'an' if part.startswith('e') else 'a'} {part}"
    return f"{whole + ' and' if whole else ''} {cardinal(top)} {part if top == '1' else plural(part)}"


def version(found: Found) -> str:
    """Python 3.11 is "three point eleven", and comes after 3.9. About 3.11 is a decimal."""
    name, number = found[1], found[2]
    is_numbered = re.fullmatch(VERSIONED, name, re.IGNORECASE)
    if not is_numbered and (name.islower() or name in CURRENCY_CODES or is_common_word(name)):
        return found[0]
    return f"{'version' if name == 'v' else name} {_parts(number)}"


def _pixels(number: str) -> str:
    """1920x1080 is said in pairs, as years are."""
    return year(number) if len(number) == 4 and number[0] != "0" else number


def _parts(number: str) -> str:
    return " point ".join(map(cardinal, number.split(".")))


def _phone(found: Found) -> str:
    groups = ", ".join(map(digits, re.findall(r"\d+", found[0])))
    return f"plus {groups}" if found[0].startswith("+") else groups


def _inches(text: str) -> str:
    """A " after a number is the sign for inches, unless a quotation is open."""
    is_open = False

    def read(found: Found) -> str:
        nonlocal is_open
        after = text[found.end() : found.end() + 1]
        if found[1] and not is_open and not after.isalpha():
            return f"{found[1]} inches"
        is_open = not is_open and bool(after.strip())
        return found[0]

    return re.sub(r'(\d)?"', read, text)


VERSIONED = f"v|version|release|figure|table|exercise|equation|theorem|rule|windows|go|rust|node|{HEADINGS}"
CURRENCY_CODES = ("USD", "EUR", "GBP", "CAD", "AUD", "CHF", "GPA", "ERA")
CODES = (  # what comes before digits that are a label and no amount
    r"(?i:zip|postcode|code|pin|passcode|extension|"
    r"(?:account|order|serial|tracking|phone|card|case) (?:number|#))"
    r"(?: is|:| was)? ?|(?<=[a-z]), [A-Z]{2} (?=\d{5}\b)"
)
NOT_AN_AMOUNT = rf"(?![.,]?\d| ?(?:{any_of(UNITS)}|{COUNTABLE}|percent|[mb]illion)(?![A-Za-z]))"
TIME = r"\d\d?(?::\d\d)? ?[AaPp][Mm]\b|\d\d?:\d\d"
SIGN = f"[{''.join(CURRENCIES)}]"
SCALE = rf"(?: (thousand|[mb]illion|trillion)\b|((?i:{any_of(SCALES)}))\b)?"
# In order: each rule sees only the digits that those before it left.
RULES: list[tuple[str, Reader]] = [
    (r"\b(\d{4})-(0[1-9]|1[0-2])-([0-3]\d)\b", lambda m: date(m[2], m[3], m[1])),
    (
        r"\b([0-3]?\d)([/-]|\.(?=\d\d?\.\d{4}))([0-3]?\d)\2([12]\d{3}|(?<=/)\d\d)\b",
        lambda m: date(m[1], m[3], m[4]),
    ),
    (r"(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)", lambda m: " dot ".join(map(digits, m[0].split(".")))),
    (
        r"(?<![\w+])\+(?=(?:[ ().-]{0,2}\d){8})\d++(?:[ ().-]{1,2}\d++){0,5}|\b(?:1 )?\d{3} \d{3} \d{4}\b",
        _phone,
    ),
    (r"(?:\b1-)?(?:\(\d{3}\) ?|\b\d{3}[-.])\d{3}[-.]\d{4}\b|\b\d{3}-(?!\d\d00)\d{4}\b", _phone),
    (
        rf"\b((?i:call|dial|text|ring)(?:s|ed|ing)?) (\d{{3}}){NOT_AN_AMOUNT}(?<!100)(?<![2-8]00)",
        lambda m: f"{m[1]} {digits(m[2])}",
    ),
    (r"\b911(?= (?:call|operator|dispatch|emergency))", _phone),
    (
        rf"(\b{CODES})(\d{{3,}}+(?:-\d{{4}})?){NOT_AN_AMOUNT}",
        lambda m: f"{m[1]} {', '.join(map(digits, m[2].split('-')))}",
    ),
    (rf"\b((?i:{HEADINGS}|track|step|day|week|page)) 0{{1,2}}(?=[1-9]\d?\b)", lambda m: m[1]),
    (rf"\b(v|[A-Za-z]++(?= )) ?(\d{{1,2}}\.[1-9]\d){NOT_AN_AMOUNT}(?! ?[AaPp][Mm]\b)", version),
    (r"(?<![\w.])(v?)(\d{1,3}(?:\.\d{1,3}){2})(?!\.?\d)", lambda m: "version " * len(m[1]) + _parts(m[2])),
    (r"\bv(?=\d+\.\d)", lambda m: "version"),
    (rf"\b({TIME}|noon) ?[-–—] ?(?={TIME}|noon|midnight)", lambda m: f"{m[1]} to"),
    (rf"(?<=\d) [-–] (?={SIGN}\d|{TIME}|\d{{1,3}}%)|(?<=\b[12]\d{{3}}) - (?={YEAR})", lambda m: "to"),
    (rf"({SIGN})({NUMBER})[-–]({NUMBER})", lambda m: f"{m[2]} to {m[1]}{m[3]}"),
    (rf"(?:(?<=[\d%])|(?<=\d[ap]m))(?:[-–]| – )(?={SIGN}?\d)", lambda m: "to"),
    (rf"(?<![\w.,)-])[-−](?={SIGN}?\.?\d)", lambda m: "minus"),
    (rf"(?:\bUS)?({SIGN}) ?({NUMBER}){SCALE}", money),
    (rf"({NUMBER}) ?({SIGN})", lambda m: amount(m[1], CURRENCIES[m[2]].split()[0])),
    (rf"\b(1[0-2]|0?[1-9])(?:[:.]([0-5]\d))?(?::([0-5]\d))?{HALF_DAY}", clock),
    (r"\b([01]?\d|2[0-4]):([0-5]\d)(?::([0-5]\d))?()(?!\d)(?: o'clock)?", clock),
    (r"(?<=\d):(?=\d)", lambda m: "to"),
    (
        rf"\b({MONTH}) {DAY}(?: to {DAY})?",
        lambda m: f"{month_named(m[1])} " + " to ".join(map(ordinal, filter(None, m.groups()[1:]))),
    ),
    (
        rf"(?:\b[Tt]he )?\b{DAY} (?:of )?({MONTH})(?![a-z])",
        lambda m: f"the {ordinal(m[1])} of {month_named(m[2])}",
    ),
    (rf"\b({MONTH}) (?={YEAR})", lambda m: month_named(m[1])),
    (r"(?<![\d/])(?:(\d+) )?([1-9]\d{0,2})/([1-9]\d{0,2})(?![\d/])(?:(?:rd|th)s?\b)?", fraction),
    (rf"(?<!\d)({WHOLE})(?:st|nd|rd|th|ST|ND|RD|TH)\b", lambda m: ordinal(m[1])),
    (r"(?<![\d.,])(\d{3,4}) ?[x×] ?(\d{3,4})(?![.,]?\d)", lambda m: f"{_pixels(m[1])} by {_pixels(m[2])}"),
    (
        rf"\b(\d+ ?(?:ft\.?|feet|foot),? ?)({NUMBER}) ?in\b(?:\.(?= [a-z]))?",
        lambda m: f"{m[1]} {amount(m[2], 'inch')}",
    ),
    (
        rf"({NUMBER})(?: ?in\.(?= [a-z])|in\b| in(?= (?:tall|wide|long|high|deep|thick|x)\b))",
        lambda m: amount(m[1], "inch"),
    ),
    (rf"({NUMBER}) inches\b", lambda m: f"{cardinal(m[1])} {unit_for(m[1], 'inch', _describes(m))}"),
    (rf"(?<!')({NUMBER})'(?= (?:tall|wide|long|high|deep|x)\b)", lambda m: amount(m[1], "foot")),
    (r"(?<=\d) ?x ?(?=\d)", lambda m: "by"),
    (rf"({NUMBER})([ -]?)({any_of(UNITS)})(?![A-Za-z])([²³]?)(?:(?<=[tbzs])\.(?= [a-z]))?", measure),
    (r"\b(?!1000)((?:1\d|20)?\d0)'?s\b", lambda m: plural(year(m[1]))),
    (r"\b(100|1,?000)s\b", lambda m: plural(cardinal(m[1]).removeprefix("one "))),
    (rf"({NUMBER})(M|bn)\b", lambda m: f"{cardinal(m[1])} {SCALES[m[2].lower()]}"),
    (rf"(?<!\d)(?<!\d[.,]){YEAR}(?:(?<=00)|(?! (?:{COUNTABLE})\b))", lambda m: year(m[0])),
    (r"(?<= )−(?= )", lambda m: "minus"),
    (r"#(?=\d)", lambda m: "number"),
    (r"\bA(?=\d)|(?<=\d)[Aa]\b", lambda m: "ay"),
    (NUMBER, lambda m: cardinal(m[0])),
]


def read_notation(text: str) -> str:
    """`text` with every digit gone."""
    if not re.search("[0-9]", text):  # which spares a first sentence the compiling of every rule
        return text
    text = _inches(re.sub(r"\b(\d)' ?(\d\d?)(?:\"|'')", r"\1 foot \2", text))
    for pattern, read in RULES:
        text = re.sub(pattern, lambda found: f" {read(found)} ", text, flags=re.ASCII)  # noqa: B023
        text = " ".join(text.split())
    return text
