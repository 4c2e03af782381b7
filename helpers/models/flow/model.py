"""Flow matching (Lipman et al., 2022): draw the detail that a duration model averages away."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from helpers.batch import Batch
from helpers.hparams import Hparams
from helpers.masks import length_mask
from helpers.models.acoustic import AcousticModel, Generated
from helpers.models.duration.loss import DurationLoss
from helpers.models.duration.model import LEARNING_RATE, WEIGHT_DECAY, DurationModel
from helpers.models.duration.sizes import PRESETS, DurationSizes
from helpers.models.layers import ConvBlock
from helpers.models.presets import preset_sizes
from helpers.models.speakers import Speaker
from helpers.training.muon import Muon
from helpers.training.strategy.micro_batches import share

SIZE, DILATIONS = 192, (1, 2, 1)
TIME_FREQUENCIES = 8  # cosines that tell the network the time, as positions are told to a Transformer
MEL_CENTRE, MEL_SCALE = 0.45, 5  # these bring the coarse mel to about 0, give or take 1
RESIDUAL_DB = 5.6  # about how far a recording lies from the coarse mel, so the residual has unit variance
CROP_FRAMES = 96  # the residual is local, so a little of each clip is enough to train on
FLOW_WEIGHT = 0.1  # its loss is near 1, and would take up the clipped gradient


class Velocity(nn.Module):
    """Which way a point between noise and the residual should move: (batch, frames, n_mels), both ways."""

    def __init__(self, n_mels: int) -> None:
        super().__init__()
        self.input = nn.Linear(2 * n_mels + TIME_FREQUENCIES, SIZE)
        self.blocks = nn.ModuleList(ConvBlock(SIZE, dilation=dilation) for dilation in DILATIONS)
        self.norm, self.output = nn.LayerNorm(SIZE), nn.Linear(SIZE, 2 * n_mels)
        nn.init.zeros_(self.output.weight)

    def forward(self, point: Tensor, time: Tensor, coarse: Tensor, mask: Tensor) -> Tensor:
        """`time` is (batch, 1, 1), from 0 at the noise to 1 at the residual."""
        frequencies = 2 * torch.arange(1, TIME_FREQUENCIES + 1, device=time.device)
        time_embedding = torch.cos(time * frequencies).expand(-1, point.size(1), -1)
        values = self.input(torch.cat([point, (coarse - MEL_CENTRE) * MEL_SCALE, time_embedding], dim=2))
        for block in self.blocks:
            values = block(values, mask)
        shift, scale = self.output(self.norm(values)).float().chunk(2, dim=2)
        # This is the exact answer for a residual that is white noise, so only the rest is learned.
        white_noise_scale = (2 * time - 1) / (time**2 + (1 - time) ** 2)
        return shift + (scale + white_noise_scale) * point


class FlowModel(AcousticModel):
    """A duration model predicts a coarse mel. A flow carries noise to its residual from a recording."""

    presets = {"small": PRESETS["natural"]}
    default_hparams = DurationModel.default_hparams
    adjustable = True
    steps, temperature = 6, 0.5  # Euler steps, and the size of the noise that speaking starts from

    def __init__(self, hparams: Hparams | None = None, preset: str | DurationSizes = "small") -> None:
        super().__init__(hparams := hparams or self.default_hparams)
        self.duration_model = DurationModel(hparams, preset_sizes(preset, self.presets))
        self.velocity = Velocity(hparams.n_mels)
        self.sizes, self.longest_sentence = self.duration_model.sizes, self.duration_model.longest_sentence
        self.scale = RESIDUAL_DB / hparams.db_per_unit

    def loss(self, batch: Batch) -> Tensor:
        output = self.duration_model.teacher_forced(batch)
        coarse, mels, mask = random_crop(output.mels.detach(), batch.mels, batch.mel_lengths)
        residual = (mels - coarse) / self.scale

        noise, time = torch.randn_like(residual), torch.rand_like(residual[:, :1, :1])
        point = noise + time * (residual - noise)
        guess = self.velocity(point, time, coarse / self.hparams.max_abs_value, mask)
        flow_loss = ((guess - (residual - noise))[mask] ** 2).mean()
        return DurationLoss()(output, batch) + FLOW_WEIGHT * share("frames") * flow_loss

    @torch.no_grad()
    def generate(
        self,
        texts: Tensor,
        text_lengths: Tensor,
        speed: float = 1.0,
        pitch: float = 0.0,
        speakers: Sequence[Speaker] | None = None,
    ) -> Generated:
        spoken = self.duration_model.generate(texts, text_lengths, speed, pitch, speakers)
        coarse = spoken.mels / self.hparams.max_abs_value
        mask = length_mask(spoken.lengths, coarse.size(1))
        point = self.temperature * torch.randn_like(coarse)
        for step in range(self.steps):
            time = torch.full_like(point[:, :1, :1], step / self.steps)
            point = point + self.velocity(point, time, coarse, mask) / self.steps
        residual = self.scale * point
        specs = spoken.specs + residual @ self.duration_model.source_filter.mels_to_bins  # type: ignore[operator]
        return spoken._replace(mels=spoken.mels + residual, specs=specs)

    @property
    def speaker_embedding(self) -> nn.Module | None:
        return self.duration_model.speaker_embedding

    def precompute(self, batch: Batch) -> dict[str, Tensor]:
        return self.duration_model.precompute(batch)

    def loss_counts(self, batch: Batch) -> dict[str, int]:
        return self.duration_model.loss_counts(batch)

    def configure_optimizer(self, fine_tuning: bool = False) -> torch.optim.Optimizer:
        return Muon(self, self.hparams.learning_rate or LEARNING_RATE, WEIGHT_DECAY)


def random_crop(coarse: Tensor, mels: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The same CROP_FRAMES of two (batch, frames, n_mels) tensors, and their mask."""
    start = (torch.rand_like(lengths.float()) * (lengths - CROP_FRAMES).clamp(min=0)).long()
    frames = start[:, None] + torch.arange(min(CROP_FRAMES, mels.size(1)), device=start.device)
    coarse, mels = (each.take_along_dim(frames[:, :, None], dim=1) for each in (coarse, mels))
    return coarse, mels, frames < lengths[:, None]
