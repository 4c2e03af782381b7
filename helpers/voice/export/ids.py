"""The ids that clients give the graph: Piper's standard ones for English, and code points for Korean."""

import string
import unicodedata

from helpers.special_tokens import EOS_ID
from helpers.text.language import Language
from helpers.text.symbols import PUNCTUATION
from helpers.voice.export.normalizer import READINGS

SPECIAL = "_^$"  # Piper's padding, start and end: 0, 1 and 2 in every voice
# A phoneme's id is its place here. Piper in a browser uses these, whatever a voice's JSON says.
STANDARD = SPECIAL + (
    " !'(),-.:;?abcdefhijklmnopqrstuvwxyzæçðøħŋœǀǁǂǃɐɑɒɓɔɕɖɗɘəɚɛɜɞɟɠɡɢɣɤɥɦɧɨɪɫɬɭɮɯɰɱɲɳɴɵɶɸɹɺɻɽɾʀʁʂʃʄʈʉʊʋʌʍʎʏ"
    'ʐʑʒʔʕʘʙʛʜʝʟʡʢʲˈˌːˑ˞βθχᵻⱱ0123456789\u0327\u0303\u032a\u032f\u0329ʰˤε↓#"↑\u033a\u033bg'
)
READ_AS = dict.fromkeys(";:—–…", ",") | dict.fromkeys("\t\n-()", " ") | dict.fromkeys("\"'“”‘’", "")
READ_AS |= {"。": "."}
FULL_WIDTH = "".join(map(chr, range(ord("！"), ord("～") + 1)))


def input_ids(language: Language, is_phonemes: bool) -> dict[str, int]:
    """The id of each character that a client may give."""
    special = {sign: index for index, sign in enumerate(SPECIAL)}
    if language.name == "ko":
        characters = [*language.letters, *PUNCTUATION, *READ_AS, *READINGS, *string.digits, "μ"]
        ids = {each: ord(each) for each in characters}
        narrow = {each: unicodedata.normalize("NFKC", each) for each in FULL_WIDTH + "µ"}
        return ids | {wide: ids[each] for wide, each in narrow.items() if each in ids} | special
    ids = {each: index for index, each in enumerate(STANDARD)}
    ids = {sign: ids.get(read, 0) for sign, read in READ_AS.items()} | ids
    if is_phonemes:
        return ids
    # A client warns of a character that has no id, so a voice that reads letters is given none for digits.
    capitals = {each.upper(): ids[each] for each in string.ascii_lowercase}
    return {each: index for each, index in ids.items() if not each.isdigit()} | capitals


def symbol_table(language: Language) -> list[int]:
    """For each id, after Korean's normalisation, the voice's own symbol; 0 if it is passed over."""
    own = {symbol: index for index, symbol in enumerate(language.symbols) if index > EOS_ID}
    own = {sign: own.get(read, 0) for sign, read in READ_AS.items()} | own
    characters = map(chr, range(ord(max(own)) + 1)) if language.name == "ko" else STANDARD
    return [own.get(each, 0) for each in characters]
