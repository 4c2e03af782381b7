# The ranges that the course allows. environment-tested.yml has the versions that ./run installs.
name: malsori
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pytorch>=2.8
  - torchaudio>=2.8
  - anywidget>=0.9
  - av>=13
  - filelock>=3.12
  - huggingface_hub>=0.34
  - ipython>=7.34
  - ipywidgets>=7.7
  - jupyterlab>=4
  - lazy_loader>=0.4
  - librosa>=0.11
  - markdown-it-py>=3
  - matplotlib-base>=3.8.4
  - numpy>=1.26
  - pillow>=10
  - pysoundfile>=0.13
  - rapidfuzz>=3
  - sacrebleu>=2.4
  - sentencepiece>=0.2
  - soxr-python>=0.3
  - tabulate>=0.9
  - tensorboard>=2.18
  - tqdm>=4.66
  - transformers>=4.56
  - graphviz
  - python-graphviz>=0.20
  - hypothesis>=6
  - mypy>=1.10
  - myst-nb>=1.2
  - nbmake>=1.5
  - pytest>=8
  - pytest-xdist>=3
  - ruff>=0.6
  - setuptools>=77
  - sphinx-copybutton>=0.5
  - pip
  - pip:
      # The helpers, with ONNX, chardet and what conda-forge lacks: audiobox-aesthetics, distillmos,
      # gruut-lang-en, hanja, jamo, kiwipiepy, koreanize-matplotlib, torchview, unicode-rbnf.
      - -e .
      - furo>=2024.8
      - import-linter>=2.5
      - onnxruntime>=1.18
      - piper-tts>=1.3
      - playwright>=1.45
      - sherpa-onnx>=2.0.4
      - sphinx-mathjax-offline>=0.0.2
      - wyoming-piper>=2.5.2
