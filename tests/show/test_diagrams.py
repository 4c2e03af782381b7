import numpy as np
import pytest
from matplotlib.colors import same_color
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch, Rectangle

from helpers import show
from helpers.errors import InputError
from helpers.settings import ROOT
from helpers.show import style
from helpers.show.diagrams.chapters import syllable_blocks
from helpers.show.diagrams.tacotron import reduction_factor


def patches(figure, kind):
    return [patch for patch in figure.axes[0].patches if isinstance(patch, kind)]


def marked(shapes):
    return [number for number, shape in enumerate(shapes) if same_color(shape.get_edgecolor(), style.ORANGE)]


def test_the_map_has_every_chapter_and_no_small_print_and_marks_one(shown):
    show.course_map("03")
    texts = shown[0].axes[0].texts
    chapters = {path.name[:2] for path in (ROOT / "notebooks").glob("[0-9][0-9]_*.ipynb")}
    assert chapters <= {text.get_text() for text in texts}
    assert min(text.get_fontsize() for text in texts) >= 7.5
    assert marked(patches(shown[0], FancyBboxPatch)) == [3]
    assert shown[0].get_label().endswith("You are at 03, preprocessing.")


def test_a_long_flow_wraps_and_its_text_fits_the_boxes(shown):
    show.flow([("AudioPreprocessing.melspectrogram", "several words of caption here")] * 9, highlight=-1)
    boxes = [patch.get_window_extent() for patch in patches(shown[0], FancyBboxPatch)]
    assert len(boxes) == 9 and len({box.y0 for box in boxes}) == 2
    for text in shown[0].axes[0].texts:
        assert any(box.count_contains(text.get_window_extent().corners()) == 4 for box in boxes)


def test_a_loop_has_an_arrow_from_its_last_step_back(shown):
    show.flow(["a", "b", ("c", "a\ncaption"), "d"], highlight="a", back_to="b")
    middle = {text.get_text(): text.get_position()[0] for text in shown[0].axes[0].texts}
    spans = [arrow.get_path().vertices[:, 0] for arrow in patches(shown[0], FancyArrowPatch)]
    longest = max(spans, key=np.ptp)
    assert (longest[0], longest[-1]) == pytest.approx((middle["d"], middle["b"]), abs=0.1)
    assert (
        shown[0].get_label() == "Flow chart: a, then b, then c (a caption), then d, and back to b. Marked: a."
    )


def test_an_upright_vowel_stands_beside_its_lead_and_a_flat_one_under_it(shown):
    syllable_blocks("말→소", "m-a-l s-o")
    at = {text.get_text(): text.get_position() for text in shown[0].axes[0].texts}
    assert at["ㅁ"][0] < at["ㅏ"][0] and at["ㅁ"][1] == at["ㅏ"][1] < at["ㄹ"][1]
    assert at["ㅅ"][0] == at["ㅗ"][0] and at["ㅅ"][1] < at["ㅗ"][1]
    assert shown[0].get_label().endswith("소: lead ㅅ (s), vowel ㅗ (o), with the vowel under the lead.")


def test_sounds_must_match_the_jamo():
    with pytest.raises(InputError, match="one sound for each jamo"):
        syllable_blocks("말", "m-a")


@pytest.mark.parametrize("r", [1, 5])
def test_the_marked_frames_are_silence_and_every_rth(shown, r):
    reduction_factor(r, steps=3)
    frames = patches(shown[0], Rectangle)
    assert len(frames) == 1 + 3 * r and marked(frames) == [0, r, 2 * r, 3 * r]
