import json
import re

import pytest

from helpers import read_corpus, settings

expect = pytest.importorskip("playwright.sync_api", reason="needs the playwright package").expect

AUDIO = "show.audio_playground(AudioPreprocessing().load(settings.DATA / 'lossless/0001.wav'))"


def start(lab, code):
    """The live widget and its result. The static copy must be out of sight."""
    output = lab.run(code)
    live = output.locator(".malsori-live")
    expect(live.locator(".malsori-result")).to_be_visible()
    expect(output.locator(".malsori-still")).to_be_hidden()
    return live, live.locator(".malsori-result")


def slide(live, label, *keys):
    handle = live.locator(".widget-slider", has_text=label).get_by_role("slider")
    for key in keys:
        handle.press(key)


def sound(result):
    return result.locator("audio").last.get_attribute("src")


def seconds(result):
    """The length of the last player's sound, as the browser decodes it."""
    return result.locator("audio").last.evaluate(
        """async audio => {
            const bytes = await (await fetch(audio.src)).arrayBuffer();
            return (await new OfflineAudioContext(1, 1, 22050).decodeAudioData(bytes)).duration;
        }"""
    )


def changes_sound(result, action):
    before = sound(result)
    action()
    expect(result.locator("audio").last).not_to_have_attribute("src", before)


def test_each_audio_slider_changes_the_sound(lab):
    live, result = start(lab, AUDIO)
    expect(result).to_contain_text("A window of 46 ms every 11.6 ms")
    assert 1.3 < seconds(result) < 3.1
    lab.photograph("audio")
    picture = result.locator("img").get_attribute("src")
    for label in ("iterations", "mel bands", "hop", "window"):
        changes_sound(result, lambda label=label: slide(live, label, "ArrowLeft"))
    expect(result).to_contain_text("A window of 23 ms every 5.8 ms")
    assert result.locator("img").get_attribute("src") != picture

    slide(live, "window", "Home")
    expect(result).to_contain_text("must be shorter than the window")
    slide(live, "hop", "Home")
    expect(result).to_contain_text("Empty mel bands")
    lab.photograph("audio-short-window")


def test_typed_text_is_taken_apart_and_stays_text(lab):
    live, result = start(lab, "show.text_playground()")
    expect(result).to_contain_text("궁물")
    lab.photograph("text")
    box = live.get_by_role("textbox")
    box.fill("3명 <b>같이</b> $x$ 😀")
    expect(result.locator("tr", has_text="typed")).to_contain_text("3명 <b>같이</b> $x$ 😀")
    expect(result.locator("tr", has_text="normalised")).to_contain_text("세 명")
    expect(result.locator("tr", has_text="palatalisation")).to_contain_text("가치")
    expect(result.locator("tr", has_text="dropped")).to_contain_text("😀")
    assert result.locator("b, mjx-container").count() == 0
    box.fill("😀")
    expect(result).to_contain_text("nothing to say")
    box.fill("")
    box.press_sequentially("dd 3m")  # JupyterLab's keys for deleting the cell and changing its kind
    expect(result.locator("tr", has_text="typed")).to_contain_text("dd 3m")
    assert [cell["cell_type"] for cell in lab.notebook["cells"]] == ["code"]


def test_the_sample_browser_steps_through_a_dataset(lab):
    corpus = read_corpus(settings.PRACTICE_CORPUS)
    cache = "preprocess(settings.PRACTICE_CORPUS, 'cache', limit=3, progress=False)"
    live, result = start(lab, f"show.sample_browser(SpeechDataset({cache}))")
    expect(result).to_contain_text(corpus[0].text)
    changes_sound(result, lambda: slide(live, "sample", "ArrowRight"))
    expect(result).to_contain_text(corpus[1].text)
    lab.photograph("samples")


def test_a_voice_says_what_is_typed_at_the_chosen_speed_and_pitch(lab):
    live, result = start(lab, "show.voice_playground(Voice.demo('ko'))")
    box = live.get_by_role("textbox")
    box.fill("사과 3개 주세요.")
    changes_sound(result, lambda: box.press("Enter"))
    expect(result).to_contain_text("세 개")
    usual = seconds(result)
    changes_sound(result, lambda: slide(live, "speed", "Home"))
    assert seconds(result) > 1.3 * usual
    changes_sound(result, lambda: slide(live, "pitch", "End"))
    lab.photograph("voice")
    box.fill("😀")
    box.press("Enter")
    expect(result).to_contain_text("nothing to say")


def test_a_notebook_reopened_without_a_kernel_shows_the_static_result_alone(lab):
    start(lab, AUDIO)
    lab.command("docmanager:save")  # which also signs it, so that its copy is trusted as the reader's own
    stored = (lab.root / "test.ipynb").read_text(encoding="utf-8")
    assert len(stored) < 120_000 and "widgets" not in json.loads(stored)["metadata"]
    (lab.root / "reopened.ipynb").write_text(stored, encoding="utf-8")
    without_kernel = {"shouldStart": False, "canStart": False}
    lab.command("docmanager:open", path="reopened.ipynb", kernelPreference=without_kernel)
    try:
        lab.page.wait_for_function("jupyterapp.shell.currentWidget.context?.path === 'reopened.ipynb'")
        output = lab.page.locator(".jp-Notebook:visible .jp-OutputArea")
        still = output.locator(".malsori-still")
        expect(still.locator("img")).to_be_visible()
        expect(still).to_contain_text("mel bands: 80")
        assert seconds(still) > 1
        dead = output.get_by_text(re.compile("Loading widget|model not found"))
        expect(dead).to_be_attached()
        expect(dead).to_be_hidden()
        lab.photograph("reopened")
    finally:
        lab.page.evaluate("jupyterapp.shell.currentWidget.dispose()")
        lab.command("docmanager:open", path="test.ipynb")


def test_a_widget_is_marked_as_after_a_restart_when_its_kernel_is_shut_down(lab):
    """In a notebook of its own, and with none of our slow imports: the page goes by the classes alone."""
    (lab.root / "brief.ipynb").write_bytes((lab.root / "test.ipynb").read_bytes())
    lab.command("docmanager:open", path="brief.ipynb")
    try:
        lab.page.wait_for_function("jupyterapp.shell.currentWidget.context?.path === 'brief.ipynb'")
        lab.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.ready")
        output = lab.run("import ipywidgets; ipywidgets.Text().add_class('malsori-live')")
        expect(output.get_by_role("textbox")).to_be_visible()
        lab.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
        expect(output.locator(".malsori-live")).to_have_class(re.compile("jupyter-widgets-disconnected"))
    finally:
        lab.page.evaluate("jupyterapp.shell.currentWidget.dispose()")
        lab.command("docmanager:open", path="test.ipynb")


def test_the_blind_test_hides_the_names_and_counts_a_double_click_once(lab):
    clips = "{'<b>short</b>': [torch.randn(4000)] * 3, 'long': [torch.randn(30000)] * 3}"
    live, result = start(lab, f"import torch; show.blind_test({clips}, 22050)")
    for number in range(1, 4):
        expect(result).to_contain_text(f"Pair {number} of 3")
        assert "short" not in result.inner_text()
        longer = live.get_by_role("button", name="B is better" if seconds(result) > 1 else "A is better")
        longer.dblclick(delay=100 * (number - 1))  # from too quick for the kernel to answer, to slow
    expect(result).to_contain_text(re.compile(r"<b>short</b>\s*0\s*long\s*3"))
    expect(result).to_contain_text("25% of the time")
    expect(live.get_by_role("button", name="A is better")).to_be_disabled()
    lab.photograph("blind")
