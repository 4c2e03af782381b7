"""What the toy reader says, and ways to cut it."""

from helpers import read_corpus
from helpers.voice import cut_recording

ENGLISH = [
    "Seven ducks swam past the mill.",
    "My aunt keeps bees near her shed.",
    "Will you bring some warm bread?",
    "Rain fell all night long.",
    "That blue door never shuts well.",
    "We sold our old boat last June.",
    "Pick five ripe plums for lunch.",
    "His train left ten hours ago.",
    "Snow hid each path from view.",
]
KOREAN = [
    "오늘은 바람이 많이 불어요.",
    "기차가 역에 천천히 들어옵니다.",
    "책상 위에 연필이 있나요?",
    "동생은 매운 음식을 좋아해요.",
]
TALK = "okay is this thing on"


def texts(cuts):
    stored = [each.text for each in read_corpus(cuts.path)]
    assert stored == [clip.text for clip in cuts.clips]
    return stored


def run(toy, said, script, pauses=0.7, **options):
    script = toy.write(script) if isinstance(script, str) else script
    out = toy.folder / f"corpus-{len(list(toy.folder.iterdir()))}"
    return cut_recording(toy.read(said, pauses), script, out=out, progress=False, **options)


def holds(cut, times):
    return 0 <= times[0] - cut.start + 0.02 < 0.2 and 0 <= cut.end - times[1] + 0.02 < 0.2


def subtitles(cues, vtt=False):
    def stamp(seconds):
        text = f"{int(seconds // 60):02}:{seconds % 60:06.3f}"
        return text if vtt else f"00:{text.replace('.', ',')}"

    blocks = [
        f"{at}\n{stamp(start)} --> {stamp(end)}\n{text}\n" for at, (start, end, text) in enumerate(cues, 1)
    ]
    return "\n".join(["WEBVTT\n", "NOTE made for a test\n"] * vtt + blocks)


def cues_of(toy, said, pauses=0.7):
    toy.read(said, pauses)
    return [(*times, text) for times, text in zip(toy.times, said, strict=True)]
