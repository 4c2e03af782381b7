import random

import pytest

from helpers import read_corpus, settings
from helpers.audio import read_audio
from helpers.corpus.recording.prompts import Prompt, all_prompts, by_coverage, coverage, pairs_in, sound_pairs
from helpers.errors import InputError
from helpers.voice import Recordings


def texts(prompts):
    return [prompt.text for prompt in prompts]


def test_pairs_are_those_of_the_sound_and_end_at_a_pause():
    assert sound_pairs("같이") == sound_pairs("가치") == sound_pairs("가 치")
    assert (len(sound_pairs("가치")), len(sound_pairs("가, 치"))) == (3, 2)


def test_each_prompt_adds_the_most_pairs_and_what_is_recorded_counts():
    prompts = [Prompt("", text, "") for text in ("나", "가나다", "가나다라", "마바")]
    assert texts(by_coverage(prompts)) == ["가나다라", "마바", "가나다", "나"]
    assert texts(by_coverage(prompts, ["가나다"]))[:2] == ["마바", "가나다라"]


def test_the_order_keeps_every_prompt_and_covers_sooner_than_chance():
    order = by_coverage(all_prompts())
    assert sorted(order) == sorted(all_prompts()) and len(set(texts(order))) == len(order)
    assert (coverage([]), coverage(texts(order))) == (0, 1)
    by_chance = max(coverage(random.Random(seed).sample(texts(order), 50)) for seed in range(10))
    assert coverage(texts(order[:50])) > by_chance + 0.1
    assert len(pairs_in(texts(order[:1]))) == max(len(sound_pairs(text)) for text in texts(order))


def test_english_has_its_own_prompts_and_its_own_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("MALSORI_RECORDINGS", str(tmp_path / "recordings"))
    english = Recordings(language="en")
    first, second, *rest = english.prompts()
    assert sound_pairs("Write.", "en") == sound_pairs("right", "en") and len(rest) > 200
    english.save(first.text, *read_audio(settings.PRACTICE_CORPUS / "clips" / "0001.ogg"))

    again = Recordings(tmp_path / "recordings-en")
    assert (again.language, again.prompts()[:2], len(Recordings())) == ("en", [first, second], 0)
    assert 0 < again.coverage < 0.2 and read_corpus(again.path).language == "en"
    with pytest.raises(InputError, match="seems to be Korean"):
        again.save("안녕하세요?", *read_audio(again.takes()[first.text]))
    with pytest.raises(InputError, match="another folder"):
        Recordings(again.path, "ko")
