"""The last part of a voice: from a spectrogram to sound."""

from torch import Tensor, nn

from helpers.audio.preprocessing import AudioPreprocessing
from helpers.errors import InputError
from helpers.hparams import Hparams
from helpers.models.acoustic import Generated, wrong_result


class Vocoder(nn.Module):
    """Subclass this and write `forward`."""

    def __init__(self, hparams: Hparams) -> None:
        super().__init__()
        self.hparams = hparams

    def forward(self, mel: Tensor) -> Tensor:
        """(frames, n_mels), normalised -> (samples,) at `hparams.sample_rate`."""
        raise InputError(f"{type(self).__name__} must define forward(mel), which returns (samples,)")

    def synthesize(self, mel: Tensor, spec: Tensor | None = None, seed: int = 0) -> Tensor:
        """Override this to use the linear spectrogram that some models also make."""
        audio = self(mel)
        if not isinstance(audio, Tensor) or audio.ndim != 1:
            raise wrong_result(self, "forward", "a tensor of shape (samples,)", audio)
        return audio

    def render(self, spoken: Generated, seed: int = 0) -> Tensor:
        """What a voice calls, with all that its model made of one sentence."""
        spec = None if spoken.specs is None else spoken.specs[0].clamp(min=0)
        return self.synthesize(spoken.mels[0].clamp(min=0), spec, seed)


class GriffinLim(Vocoder):
    """Chapter 01's way, which has nothing to learn."""

    def __init__(self, hparams: Hparams) -> None:
        super().__init__(hparams)
        self.audio = AudioPreprocessing(hparams)

    def forward(self, mel: Tensor) -> Tensor:
        return self.synthesize(mel)

    def synthesize(self, mel: Tensor, spec: Tensor | None = None, seed: int = 0) -> Tensor:
        if spec is None:
            return self.audio.mel_to_audio(self.audio.denormalize(mel.cpu()), seed)
        return self.audio.spec_to_audio(self.audio.denormalize(spec.cpu()), seed)
