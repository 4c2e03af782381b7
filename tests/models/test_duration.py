import hypothesis
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from helpers import (
    SpeechDataset,
    TextPreprocessing,
    collate_fn,
    preprocess,
    settings,
)
from helpers.datasets import RandomGain
from helpers.datasets.collate import pad_and_stack
from helpers.models import DurationModel, length_mask
from helpers.models.duration.aligner import Aligner
from helpers.models.duration.phonemes import PhonemeTable, read_phonemes
from helpers.models.duration.states import STATES
from helpers.models.precomputed import Precomputed
from helpers.text import SYMBOLS
from helpers.text.korean.phonemes import FEATURES, PHONEMES_OF

TEXT = TextPreprocessing()


def encoded(*sentences):
    ids = [torch.tensor(TEXT.text_to_sequence(sentence)) for sentence in sentences]
    return pad_and_stack(ids, max(map(len, ids))), torch.tensor([len(each) for each in ids])


@pytest.fixture(scope="module", params=["small", "natural"])
def model(request):
    torch.manual_seed(0)
    return DurationModel(preset=request.param).eval()


@pytest.mark.parametrize(
    "text, sounds",
    [
        ("안녕", "ㅏ -ㄴ ㄴ y ㅓ -ㅇ"),
        ("왜, 꽃?", "w ㅔ ㄲ ㅗ -ㄷ"),
        ("의사", "ㅡ ㅣ ㅅ ㅏ"),
        ("삶", "ㅅ ㅏ -ㅁ"),
    ],
)
def test_jamo_become_sounds(text, sounds):
    assert [sound for sound, _, _ in read_phonemes(TEXT.text_to_sequence(text), TEXT.language)] == [
        "|",
        *sounds.split(),
        "|",
    ]


def test_every_sound_is_used_and_has_features_of_its_own():
    assert {sound for sounds in PHONEMES_OF.values() for sound in sounds} == set(FEATURES)
    assert len({frozenset(words.split()) for words in FEATURES.values()}) == len(FEATURES)


def test_a_question_marks_its_last_syllable_alone():
    found = read_phonemes(TEXT.text_to_sequence("어디 가요?"), TEXT.language)
    assert [sound for sound, place, _ in found if place.before_question] == ["y", "ㅗ"]
    assert [sound for sound, place, _ in found if place.starts_word] == ["ㅓ", "ㄱ"]


@hypothesis.settings(max_examples=40)
@given(st.lists(st.integers(0, len(SYMBOLS) - 1), max_size=12), st.sampled_from([0.25, 1, 4]))
def test_any_ids_are_spoken_in_order_with_no_jamo_skipped(model, ids, speed):
    texts = torch.tensor([[*ids, 1]])
    spoken = model.generate(texts, torch.tensor([texts.size(1)]), speed=speed)
    visited = spoken.attention[0].argmax(dim=1)
    assert spoken.specs.isfinite().all() and (visited.diff() >= 0).all()
    assert {place for place, id in enumerate(ids) if PHONEMES_OF.get(SYMBOLS[id])} <= set(visited.tolist())


def test_a_sentence_sounds_the_same_beside_a_long_one(model):
    alone = model.generate(*encoded("네, 좋아요."))
    beside = model.generate(*encoded("네, 좋아요.", "오늘은 하늘이 참 맑고 바람도 시원하네요."))
    assert beside.lengths[0] == alone.lengths[0] < beside.lengths[1]
    torch.testing.assert_close(beside.specs[0, : alone.lengths[0]], alone.specs[0], atol=1e-3, rtol=0)


def test_padding_changes_nothing_in_the_training_pass(model):
    torch.manual_seed(0)
    mels, specs, lengths = torch.rand(2, 200, 80), torch.rand(2, 200, 513), torch.tensor([70, 200])
    beside = model(*encoded("네, 좋아요.", "오늘은 하늘이 참 맑네요."), mels, lengths, specs)
    alone = model(*encoded("네, 좋아요."), mels[:1, :70], lengths[:1], specs[:1, :70])
    assert beside.durations.sum(dim=1).tolist() == [70, 200]
    for name in ("mels", "alignment_cost", "log_f0", "true_log_f0"):
        torch.testing.assert_close(getattr(beside, name)[:1, :70], getattr(alone, name), atol=1e-4, rtol=0)


def test_the_aligner_finds_boundaries_that_nobody_marked():
    torch.manual_seed(0)
    syllables = "가나마사거너머서고노모소"
    sentences = ["".join(syllables[n] for n in torch.randint(12, (4,))) for _ in range(24)]
    table = PhonemeTable(TEXT.language)
    sounds = table(*encoded(*sentences))
    truth = torch.randint(3, 14, sounds.symbols.shape)
    shapes = torch.cos(torch.arange(80) * 0.4 * torch.rand(sounds.features.size(2), 1))
    clips = [
        (row @ shapes).repeat_interleave(n, dim=0) for row, n in zip(sounds.features, truth, strict=True)
    ]
    lengths = truth.sum(dim=1)
    mels = pad_and_stack([clip + torch.randn_like(clip) for clip in clips], int(lengths.max()))
    aligner = Aligner(table.rows.size(1))

    def frames_out():
        found = aligner(sounds, mels, lengths)[0].unflatten(1, (-1, STATES)).sum(dim=2)
        return (found.cumsum(dim=1) - truth.cumsum(dim=1)).abs().float().mean()

    before, optimizer = frames_out(), torch.optim.Adam(aligner.parameters(), 0.02)
    for _ in range(40):
        optimizer.zero_grad()
        aligner(sounds, mels, lengths)[1][length_mask(lengths, mels.size(1))].mean().backward()
        optimizer.step()
    assert frames_out() < 1.2 < 2.5 < before


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    cache = tmp_path_factory.mktemp("cache")
    return SpeechDataset(preprocess(settings.PRACTICE_CORPUS, cache, DurationModel.default_hparams, 3))


def test_what_is_found_once_for_each_clip_gives_the_same_loss(model, clips):
    once = Precomputed(clips, model)
    batch, plain = collate_fn([once[index] for index in range(3)]), collate_fn(clips)
    assert once[0].precomputed is once[0].precomputed
    assert model.loss_counts(batch) == model.loss_counts(plain)
    without_sources = batch._replace(texts=batch.texts * 0, specs=batch.specs * 0)
    torch.testing.assert_close(model.loss(without_sources), model.loss(plain))


def test_nothing_is_kept_of_a_transformed_clip(model, clips):
    changing = Precomputed(clips.with_transform(RandomGain(model.hparams)), model)
    assert changing[0].precomputed is not changing[0].precomputed
