"""Flow matching (Lipman et al., 2022): draw the detail that a duration model averages away."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from helpers.batch import Batch
from helpers.hparams import Hparams
from helpers.masks import length_mask
from helpers.models.acoustic import AcousticModel, Generated
from helpers.models.duration.model import DurationModel
from helpers.models.duration.parts import ConvBlock
from helpers.models.duration.sizes import PRESETS, DurationSizes
from helpers.models.presets import preset_sizes
from helpers.models.speakers import Speaker
from helpers.training.muon import Muon
from helpers.training.weighting import share

SIZE, REACHES = 192, (1, 2, 1)
DETAIL_DB = 5.6  # about how far a recording lies from the outline: detail is scaled by it
CROP_FRAMES = 96  # detail is local, so a little of each clip is enough to train on


class Velocity(nn.Module):
    """Which way a point between noise and detail should move: (batch, frames, n_mels), both ways."""

    def __init__(self, n_mels: int) -> None:
        super().__init__()
        self.input = nn.Linear(2 * n_mels + 8, SIZE)
        self.blocks = nn.ModuleList(ConvBlock(SIZE, reach=reach) for reach in REACHES)
        self.norm, self.output = nn.LayerNorm(SIZE), nn.Linear(SIZE, 2 * n_mels)
        nn.init.zeros_(self.output.weight)

    def forward(self, point: Tensor, time: Tensor, outline: Tensor, real: Tensor) -> Tensor:
        """`time` is (batch, 1, 1), from 0 at the noise to 1 at the detail."""
        clock = torch.cos(2 * time * torch.arange(1, 9, device=time.device)).expand(-1, point.size(1), -1)
        values = self.input(torch.cat([point, 5 * (outline - 0.45), clock], dim=2))
        for block in self.blocks:
            values = block(values, real)
        shift, scale = self.output(self.norm(values)).float().chunk(2, dim=2)
        # The second term is the exact answer for detail that is white noise, so only the rest is learned.
        return shift + (scale + (2 * time - 1) / (time**2 + (1 - time) ** 2)) * point


class FlowModel(AcousticModel):
    """A duration model makes the outline. A flow carries noise to the difference from a recording."""

    presets = {"small": PRESETS["natural"]}
    default_hparams = DurationModel.default_hparams
    adjustable = True
    steps, temperature = 6, 0.5  # Euler steps, and the size of the noise that speaking starts from

    def __init__(self, hparams: Hparams | None = None, preset: str | DurationSizes = "small") -> None:
        super().__init__(hparams := hparams or self.default_hparams)
        self.outline = DurationModel(hparams, preset_sizes(preset, self.presets))
        self.velocity = Velocity(hparams.n_mels)
        self.sizes, self.longest_sentence = self.outline.sizes, self.outline.longest_sentence
        self.scale = DETAIL_DB / hparams.db_per_unit

    def loss(self, batch: Batch) -> Tensor:
        outline_loss, outline = self.outline.loss_and_mels(batch)
        start = (
            torch.rand_like(batch.mel_lengths.float()) * (batch.mel_lengths - CROP_FRAMES).clamp(min=0)
        ).long()
        crop = start[:, None] + torch.arange(min(CROP_FRAMES, outline.size(1)), device=start.device)
        outline, mels = (
            each.take_along_dim(crop[:, :, None], dim=1) for each in (outline.detach(), batch.mels)
        )
        real = crop < batch.mel_lengths[:, None]

        detail = (mels - outline) / self.scale
        noise, time = torch.randn_like(detail), torch.rand_like(detail[:, :1, :1])
        guess = self.velocity(
            noise + time * (detail - noise), time, outline / self.hparams.max_abs_value, real
        )
        return outline_loss + 0.1 * share("frames") * ((guess - (detail - noise))[real] ** 2).mean()

    @torch.no_grad()
    def generate(
        self,
        texts: Tensor,
        text_lengths: Tensor,
        speed: float = 1.0,
        pitch: float = 0.0,
        speakers: Sequence[Speaker] | None = None,
    ) -> Generated:
        spoken = self.outline.generate(texts, text_lengths, speed, pitch, speakers)
        outline, real = (
            spoken.mels / self.hparams.max_abs_value,
            length_mask(spoken.lengths, spoken.mels.size(1)),
        )
        point = self.temperature * torch.randn_like(outline)
        for step in range(self.steps):
            time = torch.full_like(point[:, :1, :1], step / self.steps)
            point = point + self.velocity(point, time, outline, real) / self.steps
        detail = self.scale * point
        specs = spoken.specs + detail @ self.outline.source_filter.mels_to_bins  # type: ignore[operator]
        return spoken._replace(mels=spoken.mels + detail, specs=specs)

    @property
    def speaker_embedding(self) -> nn.Module | None:
        return self.outline.speaker_embedding

    def loss_counts(self, batch: Batch) -> dict[str, int]:
        return self.outline.loss_counts(batch)

    def configure_optimizer(self, fine_tuning: bool = False) -> torch.optim.Optimizer:
        return Muon(self, self.hparams.learning_rate or 5e-3, weight_decay=0.1)
