"""The signs around a Korean number, inside the graph: what each one means there, and how it is read."""

from torch import Tensor

from helpers.voice.export.sequences import among, between, joined, runs, shifted, totals

# Unicode's private code points stand for the meanings that a written sign does not show.
POINT, MINUS, BELOW_ZERO, RANGE = "\ue000\ue001\ue002\ue003"
CUT = "\ue004"  # a full stop at which sherpa-onnx cuts the text, even if a decimal's digits follow
MEANINGS = {POINT: " 점 ", MINUS: " 마이너스 ", BELOW_ZERO: " 영하 ", RANGE: "에서 ", CUT: "."}
SIGNS = {"%": " 퍼센트", "+": " 플러스 ", "&": " 앤드 "} | dict.fromkeys("°℃℉", " 도")
SIGNS |= dict.fromkeys("/~·−", " ")


def is_latin(text: Tensor) -> Tensor:
    return between(text, "a", "z") + between(text, "A", "Z")


def resolve_signs(text: Tensor) -> Tensor:
    """Tell a decimal point from a full stop, a minus from a hyphen, and 1,000 from a list."""
    is_digit, is_letter = between(text, "0", "9"), is_latin(text)
    after_digit, before_digit = shifted(is_digit, 1), shifted(is_digit, -1)
    three_digits = before_digit * shifted(is_digit, -2) * shifted(is_digit, -3) * (1 - shifted(is_digit, -4))
    is_stop, is_last = among(text, "." + CUT), (shifted(text, -1) == 0).long()
    in_word = after_digit + shifted(is_letter + between(text, "가", "힣"), 1)
    is_minus = among(text, "-−") * before_digit * (1 - in_word)
    in_amount = is_digit + among(text, "-−.")
    is_temperature = totals(in_amount * shifted(among(text, "도°℃"), -1), runs(in_amount))
    changes = [
        (is_stop * after_digit * before_digit, POINT),
        (among(text, CUT) * after_digit * is_last, POINT),
        (is_stop * shifted(is_letter, 1) * shifted(is_letter, -1), " "),  # U.S.A. is not three sentences
        (is_minus, MINUS),
        (is_minus * is_temperature, BELOW_ZERO),
        (among(text, "~") * before_digit * in_word, RANGE),
        (among(text, ",") * after_digit * three_digits, "\0"),
    ]
    for is_changed, sign in changes:
        text = text + is_changed * (ord(sign) - text)
    return joined(text)
