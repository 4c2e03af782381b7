"""Roman numerals: Chapter XIV is fourteen, Ramesses II is the second, and an IV drip is neither."""

import re

from helpers.text.english.numerals import cardinal, ordinal
from helpers.text.english.vocabulary import is_common_word

VALUES = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100}
# Up to 399. Past that, MD, DC and MIX are far likelier to be letters or words.
NUMERAL = "(?=[IVXLC])C{0,3}(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})"
HEADINGS = "chapter|part|act|scene|volume|book|section|article|canto|psalm|sonnet|episode|lesson|season"
COUNTED = (
    f"{HEADINGS}|war|phase|stage|type|class|title|level|grade|tier|division|schedule|appendix|annex|table|"
    "axis|complex|factor|figure|plate|unit|round|amendment|mark|bowl|apollo|gemini|saturn|vatican|vol\\.|ch\\."
)
SOVEREIGNS = (
    "KING|QUEEN|POPE|King|Queen|Pope|Emperor|Empress|Tsar|Czar|Kaiser|Sultan|Pharaoh|Prince|Duke|Shah"
)
# After another name, a lone I or X is too likely to be the pronoun or a letter: Malcolm X.
REGNAL_NAMES = (
    "Henry|George|Charles|Edward|Elizabeth|James|Louis|Richard|William|Paul|Pius|Leo|Philip|Napoleon|John|"
    "Mary|Peter|Alexander|Nicholas|Frederick|Francis|Ferdinand|Ivan|Constantine|Gregory|Clement|Innocent|Urban"
)
AFTER_PRONOUN = r"'(?i:m|d|ll|ve)\b| (?i:am|have|had|can|could|would|do|did|think|like|love|want|read|saw)\b"
LETTERS_TOO = ("XX", "XXX", "XL", "LV", "LX", "LI", "CC", "CCC", "CI", "CL", "CLI", "CV", "CX")
MEDICAL = "drip|fluid|line|bag|pole|pump|tub|drug|antibiotic|therapy|access|infusion|injection|dose"


def value_of(numeral: str) -> str:
    """XIV -> 14: a letter before a greater one is subtracted."""
    values = [VALUES[letter] for letter in numeral.upper()]
    pairs = zip(values, [*values[1:], 0], strict=True)
    return str(sum(-value if value < following else value for value, following in pairs))


def read_roman(text: str) -> str:
    text = re.sub(r"\bWW ?(II?)\b", r"World War \1", text)
    text = re.sub(r"\b(World War|WORLD WAR) I\b", r"\1 one", text)
    text = re.sub(rf"\b((?i:{HEADINGS})) ([ivx]{{2,7}})\b", lambda m: f"{m[1]} {m[2].upper()}", text)
    return re.sub(rf"(?<![\w&])(?<!\w\.)({NUMERAL})(?![\w&]|\.\w)(?<=[IVXLC])", _read, text)


def _read(found: re.Match[str]) -> str:
    numeral = found[0]
    before = found.string[max(0, found.start() - 50) : found.start()]
    after = found.string[found.end() : found.end() + 20]
    if numeral in ("L", "C") or (numeral == "IV" and re.match(f" (?:{MEDICAL})", after)):
        return numeral
    if counted := re.search(rf"\b({COUNTED}) $", before, re.IGNORECASE):
        is_label = counted[1][0].isupper() and not re.match(AFTER_PRONOUN, after)  # but: the part I like
        return cardinal(value_of(numeral)) if numeral != "I" or is_label or not after.strip(".") else numeral
    if _is_regnal(numeral, before, after):
        return f"the {ordinal(value_of(numeral))}"
    is_heading = not before and not after.strip(".")
    is_in_title = re.search(r"\w [A-Z][a-z]+ $", before)  # Final Fantasy IV
    if len(numeral) == 1 or numeral in LETTERS_TOO:
        return numeral
    is_number = is_heading or is_in_title or (not numeral.strip("IVX") and numeral not in ("IV", "VI", "XI"))
    return cardinal(value_of(numeral)) if is_number else numeral


def _is_regnal(numeral: str, before: str, after: str) -> bool:
    """After a sovereign's title, or after a name."""
    if re.search(rf"\b(?:{SOVEREIGNS}) (?:[A-Z][A-Za-z]+ ){{1,2}}$", before):
        return numeral != "I" or not re.match(AFTER_PRONOUN, after)
    is_pronoun = numeral == "I" and re.match(r"'[^s]| (?!(?:of|and|is)\b)[A-Za-z]", after)
    is_initial = len(numeral) == 1 and re.match(r"-|\. (?!The |He |She |It )[A-Z]", after)
    if is_pronoun or is_initial or numeral.strip("IVX"):
        return False
    if re.search(rf"\b(?i:{REGNAL_NAMES}) $", before):
        return True
    name = re.search(r"\b([A-Z][a-z]+) $", before)
    return name is not None and numeral not in ("I", "X", *LETTERS_TOO) and not is_common_word(name[1])
