from helpers.corpus.checking.proofreading import listen_to_corpus as listen_to_corpus
from helpers.corpus.cutting.cut import cut_recording as cut_recording
from helpers.corpus.recording.recordings import Recordings as Recordings
from helpers.voice.erasing import erase_voice as erase_voice
from helpers.voice.speaking import Voice as Voice
from helpers.voice.synthesis import Speech as Speech
from helpers.voice.train import train_voice as train_voice
