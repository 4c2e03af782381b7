from pathlib import Path

from helpers import show
from helpers.corpus.checking.findings import Measured
from helpers.corpus.sound import Sound
from helpers.datasets import CorpusReport, Skipped, Utterance

CLEAN = Sound(clipped_samples=0, peak_db=-10, snr_db=50, above_telephone_db=-25, above_wideband_db=-30)


def clip(text, seconds):
    return Measured(Utterance("a", text, Path("a.wav")), seconds, seconds, 22050, CLEAN, 5, b"\x02\x01", "")


def test_a_report_shows_its_summary_figure_and_faults_as_text(shown):
    clips = (clip("가", 1), clip("나", 1), clip("<b>$x$ 다", 9))
    skipped = tuple(Skipped(f"list.csv:{line}", "<script>") for line in range(20))
    show.corpus_report(CorpusReport("mine", "table", clips, skipped))
    summary, figure, examples, skips, misfits = shown
    assert "3 usable, 20 skipped" in summary["text/plain"]
    assert [ax.get_title("left") for ax in figure.axes] == ["Clips", "Texts", "Speech against text"]
    assert "<b>$x$ 다" in examples["text/plain"] and "<b>" not in examples["text/html"]
    assert "and 8 more" in skips["text/plain"] and "<script>" not in skips["text/html"]
    assert "<b>$x$ 다" in misfits["text/plain"] and "<b>" not in misfits["text/html"]


def test_a_report_with_nothing_usable_has_no_figure(shown):
    show.corpus_report(CorpusReport("mine", "table", (), ()))
    assert len(shown) == 1 and "no utterance is usable" in shown[0]["text/plain"]
