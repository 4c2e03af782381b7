from .files import audio_info as audio_info
from .files import read_audio as read_audio
from .preprocessing import AudioPreprocessing as AudioPreprocessing
