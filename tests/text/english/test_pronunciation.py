import hashlib
import runpy
import subprocess
import sys

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import Hparams
from helpers.models.duration.phonemes import PhonemeTable
from helpers.settings import ROOT
from helpers.text import TextPreprocessing
from helpers.text.english import spelling_to_sound
from helpers.text.english.lexicon import lexicon, spelling_pairs

HPARAMS = Hparams(language="en", pronounce=True)
TEXT = TextPreprocessing(HPARAMS)
ENGLISH = TEXT.language
BENCHMARK = runpy.run_path(str(ROOT / "benchmarks" / "english_text.py"))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("The cat, the owl.", "ðə kˈæt, ðɪ ˈaʊl."),
        ("the hour, the unit, the FBI", "ðɪ ˈaʊɚ, ðə jˈuːnɪt, ðɪ ˈɛf bˈiː ˈaɪ"),
        ("IBM, I did.", "ˈaɪ bˈiː ˈɛm, aɪ dˈɪd."),
        ("Let it go. Come in. Look at it.", "lˈɛt ɪt ɡˈoʊ. kˈʌm ˈɪn. lˈʊk æɾ ɪt."),
        ("a cup of tea, what of?", "ɐ kˈʌp əv tˈiː, wˌʌɾ ˈʌv?"),
        ("Shhh! SHH! Hmmm, psst, goood.", "ʃ! ʃ! hˈʌm, pst, ɡˈʊd."),
        ("résumé, two résumés, rosé, café", "ɹˈɛzəmˌeɪ, tˈuː ɹˈɛzəmˌeɪz, ɹoʊzˈeɪ, kˈæfeɪ"),
        ("a plan A", "ɐ plˈæn ˈeɪ"),
        ("Go to bed, I want to.", "ɡˌoʊ tə bˈɛd, aɪ wˈɔnt tuː."),
        ("So it is.", "sˌoʊ ɪɾ ˈɪz."),
        ("Can we? Don’t!", "kæn wˈiː? dˈoʊnt!"),
        ("the teapot's, the giraffe'll, the sandwich's", "ðə tˈiːpɑːts, ðə dʒᵻɹˈæfəl, ðə sˈændwɪtʃᵻz"),
        ("We use it, no use.", "wiː jˈuːz ɪt, nˈoʊ jˈuːs."),
        ("I read, I have read.", "aɪ ɹˈiːd, aɪ hæv ɹˈɛd."),
        ("xkcd", "ˈɛkskˈeɪsˈiːdˈiː"),
    ],
)
def test_words_are_said_as_their_neighbours_require(text, said):
    assert TEXT.encode(text).text == said


@pytest.mark.parametrize(
    ("word", "grouped"),
    [
        ("ɐplˈaɪ", "ɐ | p l ˈaɪ"),
        ("ˈætləs", "ˈæ t | l ə s"),
        ("tʃˈeɪndʒᵻz", "tʃ ˈeɪ n | dʒ ᵻ z"),
        ("sˈɪŋɚ", "s ˈɪ ŋ | ɚ"),
        ("bˈʌʔn̩", "b ˈʌ | ʔ ə n"),
        ("stˈoːɹi", "s t ˈɔː | ɹ i"),
    ],
)
def test_symbols_are_grouped_into_phonemes_and_syllables(word, grouped):
    assert " | ".join(" ".join(name for name, _ in each) for each in ENGLISH.syllables(word)) == grouped


def test_every_sound_of_the_lexicon_is_a_letter_with_features():
    assert set("".join(lexicon().values())) <= set(ENGLISH.letters)
    words = [*list(lexicon().values())[::20], *ENGLISH.letters]
    found = {name for word in words for syllable in ENGLISH.syllables(word) for name, _ in syllable}
    assert found <= set(ENGLISH.features())


def test_stress_is_all_that_parts_a_vowels_forms():
    features = {name: set(words.split()) for name, words in ENGLISH.features().items()}
    assert features["ˈæ"] ^ features["æ"] == {"primary", "stressed", "unstressed"}
    assert len(set(map(frozenset, features.values()))) == len(features)


def test_the_tables_that_voices_store_never_change():
    stored = repr([ENGLISH.symbols, list(ENGLISH.features().items())])
    assert hashlib.sha256(stored.encode()).hexdigest()[:12] == "42bbc6ad22bf"


@pytest.mark.parametrize("pronounce", [False, True])
@settings(derandomize=True, max_examples=25, deadline=None)
@given(text=st.from_regex(r"[a-z][a-zA-Z' ,é안]{0,30}", fullmatch=True))
def test_any_letters_reach_the_duration_model_as_phonemes(pronounce, text):
    ids = TextPreprocessing(Hparams(language="en", pronounce=pronounce)).encode(text).ids
    phonemes = PhonemeTable(ENGLISH)(torch.tensor([ids]), torch.tensor([len(ids)]))
    assert phonemes.lengths.item() > 2
    assert (phonemes.symbols.diff() >= 0).all()


def test_a_name_in_no_lexicon_is_sounded_out_and_leaves_random_numbers_alone():
    assert "blenwick" not in lexicon()
    spelling_to_sound.trained_model.cache_clear()
    state = torch.get_rng_state()
    assert TEXT.encode("Blenwick's").text == "blˈɛnwɪks"
    assert torch.equal(torch.get_rng_state(), state)


def test_the_shipped_weights_sound_out_held_out_words_and_untrained_ones_do_not():
    training, held_out = spelling_pairs()
    assert not {word.rstrip("'s") for word, _ in training} & {word.rstrip("'s") for word, _ in held_out}
    words, answers = zip(*held_out[:200], strict=True)
    assert BENCHMARK["error_rates"](spelling_to_sound.sound_out(words), answers)[0] < 0.08
    untrained = spelling_to_sound.sound_out(words[:10], spelling_to_sound.new_model().eval())
    assert BENCHMARK["error_rates"](untrained, answers[:10])[0] > 0.5
    assert spelling_to_sound.WEIGHTS.stat().st_size < 3_000_000


def test_a_wrong_stress_is_one_wrong_phoneme():
    assert BENCHMARK["error_rates"](["tʃeɪn", "ɡˈoʊ"], ["tʃˈeɪn", "ɡˈoʊ"]) == (1 / 5, 1 / 2)
    assert BENCHMARK["error_rates"](["tʃeɪn"], ["tʃˈeɪn"], stress=False) == (0, 0)


def test_the_script_trains_weights_that_load(tmp_path, monkeypatch):
    out = tmp_path / "weights.pt"
    monkeypatch.setattr(sys, "argv", ["train", "--epochs", "1", "--words", "20", "--out", str(out)])
    runpy.run_path(str(ROOT / "scripts" / "train_spelling.py"), run_name="__main__")
    assert not spelling_to_sound.new_model().load_state_dict(torch.load(out)).missing_keys


def test_the_lexicon_and_the_models_wait_until_they_are_needed():
    code = """
import sys
from helpers import Hparams
from helpers.text import TextPreprocessing
from helpers.text.english.lexicon import lexicon
text = TextPreprocessing(Hparams(language="en", pronounce=True))
assert lexicon.cache_info().currsize == 0
text.encode("Only known words.")
assert "helpers.text.english.tagger" not in sys.modules
text.encode("Use the form.")
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)
