# ./run installs the tested versions, but `pip install` and Colab take the newest. This finds what they break.
name: Newest versions

on:
  schedule:
    - cron: "17 3 * * 1" # every Monday
  pull_request:
    paths: [pyproject.toml]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  pip:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.12"] # several libraries have stopped making new versions for 3.11
    env:
      MALSORI_INSTALLER: pip
      MALSORI_VERSIONS: newest
      PIP_NO_CACHE_DIR: "1" # PyPI's torch brings CUDA, and a second copy might fill the runner's disk
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: sudo apt-get update && sudo apt-get install --yes graphviz
      - run: ./run python -m pip list
      - run: ./run test
