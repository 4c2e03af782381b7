"""Train the learned vocoder's base weights on the synthetic practice voices, and store them in the package.

./run python scripts/base_vocoder.py [--steps N]
"""

import argparse

import torch
from torch import nn
from tqdm import trange

from helpers import AudioPreprocessing, Hparams, read_corpus, settings
from helpers.audio.files import resample
from helpers.models.vocoder import training
from helpers.models.vocoder.learned import BASE_WEIGHTS, LearnedVocoder
from helpers.training import warmup_decay
from helpers.training.muon import Muon
from helpers.training.schedules import scaled_rates


def another_voice(sound: torch.Tensor, audio: AudioPreprocessing) -> torch.Tensor:
    """Two voices are too few: play each at another speed, through another microphone, over some noise."""
    speed, tilt, noise = torch.rand(3).tolist()
    sound = torch.from_numpy(resample(sound.numpy(), 1000, round(1000 / (0.85 + 0.55 * speed))))
    sound = audio.trim(audio.peak_normalize(sound - (1.2 * tilt - 0.4) * sound.roll(1)))
    return sound + 10 ** (-4.5 + 2 * noise) * torch.randn_like(sound)


def train(steps: int) -> LearnedVocoder:
    generator, hparams = torch.manual_seed(0), Hparams(trim_db=40)
    audio, vocoder = AudioPreprocessing(hparams), LearnedVocoder(hparams)
    utterances = [
        *read_corpus(settings.practice_corpus("en")),
        *read_corpus(settings.practice_corpus("ko"))[:60],
    ]
    clips = [training.analyse(another_voice(audio.load(each.audio), audio), audio) for each in utterances]
    optimizer = Muon(vocoder, training.LEARNING_RATE)
    for step in trange(steps, mininterval=30):
        chosen = [clips[index] for index in torch.randint(len(clips), (training.CROPS,))]
        crops = training.random_crops(chosen, hparams.hop_length, generator)
        optimizer.zero_grad()
        training.vocoder_loss(vocoder, crops, generator).backward()
        nn.utils.clip_grad_norm_(vocoder.parameters(), 1.0)
        with scaled_rates(optimizer, warmup_decay(step / steps)):
            optimizer.step()
    return vocoder


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=4000)
    torch.save(train(parser.parse_args().steps).half().state_dict(), BASE_WEIGHTS)
