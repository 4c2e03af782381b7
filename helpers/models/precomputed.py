"""Finding once for each clip what a model would otherwise find again at every step."""

from torch import Tensor
from torch.utils.data import Dataset

from helpers.batch import Sample
from helpers.datasets.collate import collate_fn
from helpers.datasets.speech import SpeechDataset
from helpers.models.acoustic import AcousticModel

MOST_BYTES = 300_000_000  # three hours for a duration model. In a larger corpus, a clip comes round seldom


class Precomputed(Dataset[Sample]):
    """The samples of `dataset`, each with what `model.precompute` made of it when it was first loaded."""

    def __init__(self, dataset: SpeechDataset, model: AcousticModel) -> None:
        self.dataset, self.model = dataset, model
        self._known: dict[int, dict[str, Tensor]] = {}
        self._bytes = 0

    def __len__(self) -> int:
        return len(self.dataset)

    def __getitem__(self, index: int) -> Sample:
        sample = self.dataset[index]
        if index in self._known:
            return sample._replace(precomputed=self._known[index])
        found = {name: rows[0] for name, rows in self.model.precompute(collate_fn([sample])).items()}
        if self._bytes < MOST_BYTES and self.dataset.transform is None:  # a transform may differ each time
            self._known[index] = found
            self._bytes += sum(each.nbytes for each in found.values())
        return sample._replace(precomputed=found)
