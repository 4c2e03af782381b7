import json
import re
import runpy
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import Hparams
from helpers.settings import ROOT
from helpers.text import TextPreprocessing
from helpers.text.english.homograph_data import Example, everyday_examples, wikipedia_examples
from helpers.text.english.homograph_readings import READINGS
from helpers.text.english.homographs import WEIGHTS, homographs_in, score, trained_weights
from helpers.text.english.phonemes import PHONEME, PRIMARY
from helpers.text.english.tagger import tagger

TEXT = TextPreprocessing(Hparams(language="en", pronounce=True))
BENCHMARK = runpy.run_path(str(ROOT / "benchmarks" / "english_text.py"))
SENTENCES = {
    "Record your voice.": "ɹᵻkˈɔːɹd",
    "The record's cover is torn.": "ɹˈɛkɚdz",
    "He collects old records.": "ɹˈɛkɚdz",
    "The app records your steps.": "ɹᵻkˈɔːɹdz",
    "Use the form.": "jˈuːz",
    "Many people use it daily.": "jˈuːz",
    "For external use only.": "jˈuːs",
    "My uncle lives in Ohio.": "lˈɪvz",
    "Our new shop goes live on Friday.": "lˈaɪv",
    "Rents will increase.": "ɪŋkɹˈiːs",
    "Police suspect foul play.": "səspˈɛkt",
    "It is widely read.": "ɹˈɛd",
    "I often read at night.": "ɹˈiːd",
    "She was the union's delegate.": "dˈɛlɪɡət",
    "It was an elaborate plan.": "ᵻlˈæbɚɹət",
    "The old pipes were made of lead.": "lˈɛd",
    "She will lead the team.": "lˈiːd",
    "The Polish team arrived late.": "pˈoʊlɪʃ",
    "He used to play here.": "jˈuːst",
    "The wall separates them.": "sˈɛpɚɹˌeɪts",
}


@pytest.mark.parametrize(("sentence", "reading"), SENTENCES.items())
def test_the_neighbours_choose_the_reading(sentence, reading):
    assert reading in re.split("[ .]", TEXT.encode(sentence).text)


def test_those_sentences_were_not_trained_on():
    trained = everyday_examples(ROOT / "scripts" / "homograph_sentences.txt")
    assert not {each.sentence for each in trained} & set(SENTENCES)
    assert all(each.word in each.sentence.lower() for each in trained)


@pytest.mark.parametrize("word", ["update", "recall", "survey", "reuse", "overlap"])
def test_a_word_that_was_never_trained_on_follows_the_others(word):
    assert word not in trained_weights()
    noun, verb = READINGS[word]
    assert noun in TEXT.encode(f"The {word} was small.").text.split()
    assert verb in TEXT.encode(f"They will {word} them.").text.split()


def test_every_reading_is_made_of_known_phonemes_with_one_primary_stress():
    for first, second in READINGS.values():
        assert first != second
        for reading in (first, second):
            assert (PHONEME.sub("", reading), reading.count(PRIMARY)) == ("", 1)
    assert WEIGHTS.stat().st_size < 900_000


def test_the_tagger_finds_parts_of_speech_with_or_without_a_words_spelling():
    whole, blind = tagger().probabilities(["She", "will", "zorb", "the", "dogs", "."])
    assert [tagger().tags[each] for each in whole.argmax(axis=1)] == ["PRP", "MD", "VB", "DT", "NNS", "."]
    assert tagger().tags[blind[2].argmax()] == "VB"
    np.testing.assert_allclose([whole.sum(axis=1), blind.sum(axis=1)], 1)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.sampled_from(["use", "reads", "lead's", "can't", "the", "of", "i", ",", "?", "a" * 300])))
def test_each_word_keeps_its_place(pieces):
    words = TEXT.normalize(" ".join(["use", *pieces]))
    assert re.sub("[^ .,!?]+", "x", TEXT.language.pronounce(words)) == re.sub("[a-z']+", "x", words)


def test_the_script_learns_weights_that_tell_two_readings_apart(tmp_path, monkeypatch):
    rows = ["homograph\twordid\tsentence\tstart\tend"]
    for number in range(30):
        rows.append(f"sake\tsake_jp\tA café sells {number} cups of sake.\t{22 + len(str(number))}\t0")
        rows.append(f"sake\tsake\tFor its own sake, {number} left.\t12\t16")
    (tmp_path / "train.tsv").write_text("\n".join(rows), encoding="utf-8")
    (tmp_path / "wordids.tsv").write_text("wordid\tlabel\nsake\tnoun\n", encoding="utf-8")
    parts = wikipedia_examples(tmp_path)
    assert all(parts.values()) and sum(map(len, parts.values())) == 60

    out = tmp_path / "weights.json"
    monkeypatch.setattr(sys, "argv", ["train", str(tmp_path), "--out", str(out)])
    runpy.run_path(str(ROOT / "scripts" / "train_homographs.py"), run_name="__main__")
    weights = json.loads(out.read_text(encoding="utf-8"))
    drink, purpose = (next(homographs_in(text.split()))[2] for text in ("cups of sake", "its own sake"))
    assert score(drink, weights) > 0 > score(purpose, weights)


def test_the_benchmark_scores_the_labelled_occurrence():
    sentence = "In 1984, the record fell, so we will record it."
    verb = Example(sentence, "record", 1, "ɹᵻkˈɔːɹd")
    assert BENCHMARK["is_right"](verb, BENCHMARK["reading_in"](verb))
    assert not BENCHMARK["is_right"](verb, BENCHMARK["reading_in"](verb._replace(occurrence=0)))
