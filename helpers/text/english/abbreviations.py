"""Abbreviations: what they stand for, and whether their full stop also ends a sentence."""

import re


def table(entries: str) -> dict[str, str]:
    """A short way to write a dict: "Mr mister, Mt mount" -> {"Mr": "mister", "Mt": "mount"}."""
    return dict(entry.strip().split(" ", 1) for entry in entries.split(","))


TITLES = table(  # before a name
    "Mr mister, Mrs missus, Ms miz, Dr doctor, Prof professor, St saint, Mt mount, Ft fort, Rev reverend, "
    "Fr father, Gen general, Col colonel, Maj major, Capt captain, Lt lieutenant, Sgt sergeant, "
    "Adm admiral, Cpl corporal, Det detective, Gov governor, Sen senator, Rep representative, "
    "Pres president, Hon honorable"
)
NUMBERED = table(  # before a number
    "no number, nos numbers, fig figure, vol volume, ch chapter, sec section, apt apartment, rm room, "
    "ext extension, tel telephone, p page, pp pages, c circa, ca circa"
)
OTHERS = table(
    "Mr mister, Mrs missus, St street, Rd road, Ave avenue, Blvd boulevard, Ln lane, Hwy highway, "
    "Jr junior, Sr senior, Inc incorporated, Ltd limited, Corp corporation, Bros brothers, Dept department, "
    "dept department, Univ university, govt government, approx approximately, etc et cetera, vs versus, "
    "Vs versus, misc miscellaneous, Tues tuesday, Thurs thursday, Ph.D PHD, PhD PHD, e.g for example, "
    "E.g for example, i.e that is, w/o without, O.K okay, Dr doctor, b/c because, Fri friday, Tue tuesday, "
    "Thur thursday, Weds wednesday"
)
DOTTED = table(  # without their full stop, these are words or names
    "Mon monday, Wed wednesday, Thu thursday, Sat saturday, v versus, cf compare, "
    "Co company, Feb february, Aug august, Sept september, Oct october, Nov november, Dec december"
)
WEEKDAYS = table("Mon monday, Tue tuesday, Wed wednesday, Thu thursday, Fri friday, Sat saturday, Sun sunday")
MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
MONTH = "|".join([*MONTHS, *(rf"{month[:3]}\b\.?" for month in MONTHS if month != "May"), r"Sept\b\.?"])


SHOUTED_MONTH = "|".join(name.upper() for name in [*MONTHS, "Sept", *(month[:3] for month in MONTHS)])


def any_of(words: dict[str, str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


# After "p.m." or "Inc.", a capital may be only a name. These words are none.
OPENER = (
    r"[\"'“‘(]?(?![AI]\.)(?:The|A|An|I|It|He|She|We|You|They|This|That|These|Those|There|Then|But|And|So|"
    r"Why|How|Who|Where|In|On|At|By|For|After|Now|My|Our|Your|His|Her|Their|Its|Please|Do|Did|Is|Are|Was|Can|"
    r"If|When|What|No|Nobody|Everyone|Some|Many|Most|All|However|Yes|Let|Don|Mrs?|Ms|Dr)\b"
)
SHORTENED = (
    rf"\b(?:{any_of(OTHERS | DOTTED | TITLES)}|(?!(?<=[a-z] )I)[A-Za-z]|"
    r"[ap]m|[AP]M|ft|lbs?|oz|al|Jan|Apr|MRS?|DR|PROF)\."
)
NEVER_LAST = "".join(
    rf"(?<!\b{short}\.)" for short in [r"e\.g", r"i\.e", "vs", "Mr", "Mrs", "Prof", "Rev", "MR", "MRS"]
)
LETTERED = (  # what a letter labels, so that it is no one's initial
    "vitamin plan type grade option appendix exhibit section class group hepatitis point row gate figure "
    "table model series part annex block size letter generation team building"
)


def _after(endings: str) -> str:
    """A pattern for the place just after any of `endings` and its full stop."""
    return "(?:" + "|".join(rf"(?<=\b{ending}\.)" for ending in endings.split()) + ")"


NOT_A_DAY = rf"(?!(?:{MONTH}|{any_of(WEEKDAYS)}|[A-Z][a-z]+day|Eastern|Central|Mountain|Pacific)\b)"
AFTER_LABEL = _after(" ".join(f"(?i:{noun})\\s[A-Z]" for noun in LETTERED.split()))
AFTER_NAME_OR_TIME = _after(r"[ap]\.m [AP]\.M Inc Ltd Corp Co Bros Jr Sr Ave Rd Blvd")
# No name follows these, so a capital after them opens a sentence.
CLOSES = (
    rf"(?:{_after('etc ft lb lbs oz')}|{AFTER_LABEL})(?=\s+[\"'“‘]?[A-Z])"
    rf"|{AFTER_NAME_OR_TIME}(?=\s+{NOT_A_DAY}[A-Z][a-z]+,? [a-z])"
)
ENDS_TOO = rf"(?:{NEVER_LAST}(?=[\"'”’)]*\s*$|\s+{OPENER})|{CLOSES})"

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
FOOTNOTE = (
    r"\[(?:(?:note |nb )?\d{1,3}(?: ?[,–-] ?\d{1,3}){0,9}|[a-z]|[a-z ]{1,20} needed|(?:who|when|by whom)\?)\]"
)
CITATION = rf"(?:(?:{FOOTNOTE})++|(?<=[.,;:!?\"'”’])[{SUPERSCRIPTS}]++)"


def is_sentence_end(line: str, start: int, end: int) -> bool:
    """Whether the sentence from `start` ends with the mark just before `end`."""
    before, after = line[max(start, end - 12) : end], line[end : end + 20].lstrip()
    if re.search(rf"(?<!['’]){SHORTENED}$", before):
        return bool(re.compile(ENDS_TOO).match(line, end))
    if re.search(rf"(?i:\b(?:{any_of(NUMBERED)}))\.$|\b(?:{MONTH})(?<=\.)$", before):
        return not after[:1].isdigit()
    if re.search(r"\.\.$|[\"'”’)]$|\d ?(?:in|min|sec|hr|mo)s?\.$", before):  # "Why?" she asked; 5 in. wide
        return not after[:1].islower()
    return not re.fullmatch(r"\s*\d{1,2}\.", before)  # the number of an item in a list


def expand(text: str) -> str:
    """Write abbreviations out, and part dotted initials: U.S. -> u s."""
    text = re.sub(r"\b(?:MRS?|DR|PROF)(?=\. [A-Z])|\bMRS?(?= [A-Z]{2})", lambda m: m[0].title(), text)
    text = re.sub(
        rf"\b(?:{SHOUTED_MONTH})(?=\.? \d)|(?<=\d )(?:{SHOUTED_MONTH})\b", lambda m: m[0].title(), text
    )
    text = _weekdays(re.sub(r"\b[Ww]/(?!o\b)(?= |[a-z]{2})", "with ", text))
    # In "Elm St. Station" and "Ocean Dr.", a name comes first. A capital that opens a sentence is no name.
    name = r"((?<=[a-z\d,] )(?!Mount)[A-Z][a-z]+|\d(?:st|nd|rd|th))"
    text = re.sub(rf"{name} St\b\.?", r"\1 street", text)
    text = re.sub(rf"{name} Dr\b\.?(?!\.? [A-Z])", r"\1 drive", text)
    title = rf"\b({any_of(TITLES)})\b(?:\. ?|(?<!Gen)(?<!Rep)(?<!Hon) )(?=[A-Z])"
    text = re.sub(title, lambda m: f"{TITLES[m[1]]} ", text)
    text = re.sub(
        rf"(?<![\w.'])((?ai:{any_of(NUMBERED)}))\. ?(?=\d)", lambda m: f"{NUMBERED[m[1].lower()]} ", text
    )
    text = re.sub(rf"\b({any_of(OTHERS)})\b\.?", lambda m: OTHERS[m[1]], text)
    text = re.sub(rf"\b({any_of(DOTTED)})\.(?! ?\d)", lambda m: DOTTED[m[1]], text)
    text = re.sub(r"\b(?:OK|Ok|ok)\b", "okay", text)
    text = re.sub(r"(?<=\d) ?([AaPp])\. ?[Mm]\b\.?", lambda m: f"{m[1].lower()}m", text)  # 3 p.m. -> 3pm
    initials = r"(?<![\w'])(?:(?:[A-Za-z]\.)+[A-Za-z]\b\.?|(?!(?<=[a-z] )I)[A-Z]\.(?= ?\w))"
    return re.sub(initials, lambda m: f"{spelled(m[0])} ", text).replace(" 's ", "'s ")


def _weekdays(text: str) -> str:
    """Sat, Sun and Wed are words too. They are days in a range, in a list, or before a date or a time."""
    day = rf"\b(?:{any_of(WEEKDAYS)}|Tues|Thurs?)\b"
    text = re.sub(rf"({day}|\b[A-Z][a-z]+day)\.? ?[-–] ?(?={day}|[A-Z][a-z]+day\b)", r"\1 to ", text)
    listed = rf"{day}(?:\.?(?:,| to| and| or| &|/) ?{day})+"
    dated = rf"{day}(?=\.?,? (?:at )?(?:\d|(?:{MONTH}) \d))"
    alone = r"(?<![Tt]he )\b(?:Mon|Thu)\b(?! [A-Z])"  # but: the Mon language, Mon Repos

    def in_full(found: re.Match[str]) -> str:
        return re.sub(rf"({day})\.?", lambda short: WEEKDAYS[short[1][:3]], found[0])

    return re.sub(rf"(?:{listed}|{dated}|{alone})(?:\.(?=,| [a-z\d]))?", in_full, text)


def spelled(letters: str) -> str:
    """Letter by letter. A is written "ay", which keeps it apart from the article."""
    return " ".join("ay" if letter == "a" else letter for letter in letters.lower() if letter.isalpha())
