import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from helpers import Hparams
from helpers.errors import InputError
from helpers.text import TextPreprocessing, split_sentences
from helpers.training import character_error_rate

ENGLISH = TextPreprocessing(Hparams(language="en"))

READINGS = """
$3.50 | three dollars and fifty cents
$1 | one dollar
$0.99 | ninety nine cents
$20.00 | twenty dollars
£1.01 | one pound and one penny
€1,250,000 | one million two hundred fifty thousand euros
$2.5 million | two point five million dollars
$3bn | three billion dollars
a $5 bill | a five dollar bill
$5-10 | five to ten dollars
$5-10 million | five to ten million dollars
-$40 | minus forty dollars
$1984 | one thousand nine hundred eighty four dollars
$15/hour | fifteen dollars per hour
¥500 | five hundred yen
1984 | nineteen eighty four
in 1066, 1900 and 1905 | in ten sixty six, nineteen hundred and nineteen oh five
2000, 2005, 2024 | two thousand, two thousand five, twenty twenty four
1,984 | one thousand nine hundred eighty four
1234 people | one thousand two hundred thirty four people
the 1980s and '90s | the nineteen eighties and nineties
1914–1918 | nineteen fourteen to nineteen eighteen
the 2019-20 season | the twenty nineteen to twenty season
21st, 2nd, 103rd, 12th | twenty first, second, one hundred third, twelfth
3.14 and .5 and 0.05 | three point one four and point five and zero point zero five
007 | zero zero seven
1234567890123456 | one two three four five six seven eight nine zero one two three four five six
10-15% | ten to fifteen percent
1½ cups, 3/4 full, 24/7 | one and a half cups, three quarters full, twenty four seven
-5°C | minus five degrees celsius
1 kg, 2.5 km, 60mph | one kilogram, two point five kilometers, sixty miles per hour
6 ft. tall | six feet tall
20 m² | twenty square meters
a 5-km run | a five kilometer run
a 10-year-old | a ten year old
3:15 p.m. | three fifteen p m.
at 3:15 p.m. on Friday | at three fifteen p m on friday
at 5 p.m. Then we left | at five p m. then we left
9am-5pm | nine ay m to five p m
9 a.m.–5 p.m. daily | nine ay m to five p m daily
12:05 AM | twelve oh five ay m
7:00 and 18:00 | seven o'clock and eighteen hundred
7:00 o'clock | seven o'clock
March 3, 2021 | march third, twenty twenty one
3 March 2021 | the third of march twenty twenty one
the 4th of July | the fourth of july
Jan. 5 | january fifth
Sept. 2001 | september two thousand one
Sat., Dec. 25 | saturday, december twenty fifth
2021-03-04 | march fourth, twenty twenty one
12/25/2020 | december twenty fifth, twenty twenty
25/12/2020 | december twenty fifth, twenty twenty
call 555-0199 | call five five five, zero one nine nine
Dr. Lee | doctor lee
We saw Dr. Lee | we saw doctor lee
Tell Mary Dr. Lee is in | tell mary doctor lee is in
Mr and Mrs. Smith Jr. came | mister and missus smith junior came
St. Louis is on Main St. | saint louis is on main street.
at 12 Ocean Dr. now | at twelve ocean drive now
Prof. J. R. R. Tolkien | professor j r r tolkien
John F. Kennedy | john f kennedy
No. 5, p. 12 | number five, page twelve
No. I said no. | no. i said no.
So do I. Nobody else does. | so do i. nobody else does.
pears, e.g. these, etc. | pears, for example these, et cetera.
Henry VIII and World War II | henry the eighth and world war two
the part I like | the part i like
NASA, UNESCO and the FBI | nasa, unesco and the f b i
the US told us | the u s told us
the U.S.A. is big | the u s ay is big
the CEO's CDs | the c e o's c d's
DO NOT OPEN IT, IT'S HOT | do not open it, it's hot
It was VERY big | it was very big
A vitamin A pill | a vitamin ay pill
AT&T, Q&A | ay t and t, q and ay
COVID-19 on YouTube | covid nineteen on you tube
don’t say ‘never’ | don't say never
a well-known café, naïve Zoë | a well known cafe, naive zoe
Wait — what?! (Really…) | wait, what? really.
kim@example.com | kim at example dot com
Rev. Dr. King saw Mount St. Helens | reverend doctor king saw mount saint helens
OK. Fine | okay. fine
2/3rds of 100s of 4K screens | two thirds of hundreds of four k screens
5 in. wide, for 5 USD | five inches wide, for five dollars
Dr. A. Smith | doctor ay smith
2 + 2 = 4 | two plus two equals four
So 7 - 3 = 4. | so seven minus three equals four.
10 / 2 = 5, 2*3*4 | ten divided by two equals five, two times three times four
1/2 + 1/4 = 3/4 | one half plus one quarter equals three quarters
a != b, x ≠ y | ay is not equal to b, x is not equal to y
x >= 5, n<10, ages ≥18 | x is at least five, n is less than ten, ages at least eighteen
~50 in C# | about fifty in c sharp
10⁶, 2^10, x², 5 m² | ten to the power of six, two to the power of ten, x squared, five square meters
File > Save | file, save
Node.js reads config.yaml. Then | node dot j s reads config dot yaml. then
the .gitignore file | the dot gitignore file
Write to kim_lee@example.de today. | write to kim underscore lee at example dot d e today.
It ended.Then we left | it ended. then we left
Python 3.11, v2.10.1 | python three point eleven, version two point ten point one
About 3.11 meters | about three point one one meters
192.168.1.1 | one nine two dot one six eight dot one dot one
+1 800 555 0199 | plus one, eight zero zero, five five five, zero one nine nine
call 911, dial 112, call 500 people | call nine one one, dial one one two, call five hundred people
The ZIP code is 60614. | the zip code is six zero six one four.
Boston, MA 02134 | boston, m ay zero two one three four
5 ft 11 in | five feet eleven inches
30" wide, a 27" screen | thirty inches wide, a twenty seven inch screen
He said "I am 30" and left | he said i am thirty and left
30ºC for 15 secs | thirty degrees celsius for fifteen seconds
1920x1080 | nineteen twenty by ten eighty
$12/mo. | twelve dollars per month.
5/32 of an inch, 7/12 of them | five thirty seconds of an inch, seven twelfths of them
at 9:30EST | at nine thirty e s t
9:00 am - 5:00 pm | nine ay m to five p m
Mon-Fri, w/ milk | monday to friday, with milk
Sat and Sun, the Sun | saturday and sunday, the sun
MARCH 3, 2019 | march third, twenty nineteen
Chapter 01 | chapter one
CHAPTER XIV | chapter fourteen
Act II, Scene IV, Super Bowl LVIII | act two, scene four, super bowl fifty eight
Ramesses II and Pope Benedict XVI | ramesses the second and pope benedict the sixteenth
Charles I of England, Type I diabetes | charles the first of england, type one diabetes
an IV drip, Malcolm X, Part C, size XL | an i v drip, malcolm x, part c, size x l
Tell Henry I left | tell henry i left
AS SHE RAN to the gate | as she ran to the gate
DO IT NOW! HELP US! | do it now! help us!
THE ART OF THE SEA, BY THE FBI | the art of the sea, by the f b i
not OUR fault | not our fault
THE US ARMY, the IT desk, the WHO | the u s army, the i t desk, the w h o
MR. SMITH | mister smith
W-what? I th-think s-s-so | what? i think so
a t-test on D-Day, re-read | a t test on d day, re read
in May.[4] It fell[1][2], as bees² do.³ | in may. it fell, as bees do.
True.[citation needed] See [4]. | true. see, four.
glue, etc. Paint is next | glue, et cetera. paint is next
Take vitamin C. Doctors do | take vitamin c. doctors do
Only then─and not before─did she | only then, and not before, did she
"""


@pytest.mark.parametrize("row", READINGS.strip().splitlines())
def test_text_is_read_as_a_newsreader_says_it(row):
    written, spoken = row.split(" | ")
    assert ENGLISH.encode(written)[1:] == (spoken, "")


@pytest.mark.parametrize(
    ("text", "heard"),
    [
        ("Come at 3:15 p.m.", "Come at 3.15pm."),
        ("Come at three fifteen PM.", " come at 3:15 P.M."),
        ("Doctor Lee paid twenty-one dollars, okay?", "Dr. Lee paid $21, OK?"),
        ("The U.S. in nineteen eighty-four", "The US in 1984"),
    ],
)
def test_a_recognisers_way_of_writing_is_no_error(text, heard):
    assert character_error_rate([text], [heard], "en").cer == 0


def test_another_script_is_dropped_and_reported():
    assert ENGLISH.encode("Say 안녕 or привет ə 😀 now.")[1:] == ("say or now.", "안녕приветə😀")
    with pytest.raises(InputError, match="write English"):
        ENGLISH.encode("안녕하세요?")


def test_replacements_come_first():
    text = TextPreprocessing(Hparams(language="en", replacements={"SQL": "sequel"}))
    assert text.encode("SQL is old").text == "sequel is old"


PIECES = [
    *"0123456789 .,:/-'\"$£%°#½²é안٣",
    "00",
    "12",
    "1984",
    "st",
    "am",
    "p.m.",
    "May ",
    "Dr.",
    "A",
    "US",
    "km",
    *"=<>+[]^~@x⁴",
    "II",
    " V",
    "Chapter ",
    "call ",
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=14).map("".join)


@settings(derandomize=True, max_examples=400, deadline=None)
@given(TEXTS)
def test_any_text_gives_speakable_words_and_loses_no_digit_unsaid(text):
    encoded = ENGLISH.encode(f"so {text}")
    assert re.fullmatch(r"so[a-z' .,!?]*", encoded.text)
    assert not re.search("[0-9A-Za-z]", encoded.dropped)
    assert ENGLISH.sequence_to_text(encoded.ids) == encoded.text


@pytest.mark.parametrize("piece", ["9", "1,", "1.", "A", "A.", "a", "$1", "Aa", "-"])
def test_the_longest_sentence_of_one_piece_is_read(piece):
    assert ENGLISH.encode(("so " + piece * 1000)[:1000]).dropped == ""


@settings(derandomize=True, max_examples=6, deadline=None)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=3).map("".join))
@example("1.")
@example("111,")
@example('"')
@example(".[1]")
def test_a_long_run_of_any_pieces_is_read_in_linear_time_and_space(piece):
    """At this length, a pattern that tries again from each piece takes minutes."""
    text = "1 = " + piece * (30_000 // len(piece))
    assert len(ENGLISH.normalize(text)) < 30 * len(text)
    assert "".join("".join(split_sentences(text)).split()) == "".join(text.split())


@pytest.mark.parametrize(
    "marked",
    [
        "Dr. Lee met Mrs. Park and Prof. J. K. Smith.|They talked.",
        "It was 1984.|Nobody knew.",
        "We left at 3 p.m. on Monday.|We were back by 5 p.m.|Then it rained.",
        "The U.S. Army, Acme Inc. and others, e.g. The Times, came.",
        "It costs $3.50.|See No. 5 on p. 12, from Jan. 3.",
        '"Why?" she asked.|"No."|He left.',
        "So do I.|Nobody else does.",
        "No.|It isn't.|Well... maybe.",
        "It fell in May.[4]|It was rebuilt.[5][6]|Bees count.²|They learn.",
        "We sell glue, etc.|Paint is next door.|Take vitamin C.|Doctors advise it.",
        "Come at 5 p.m.|Dinner is late.|By 5 p.m. Monday it was 5 in. deep.",
        "Node.js reads config.yaml on 192.168.1.1.|MR. LEE met J. Baker there.",
        "1. Open the box.|2. Look inside.",
    ],
)
def test_sentences_end_where_a_reader_would_end_them(marked):
    assert split_sentences(marked.replace("|", " ")) == marked.split("|")
