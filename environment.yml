# conda supplies Python and a CPU build of PyTorch; every other package comes from pyproject.toml.
name: tokstudy
channels: [conda-forge]
dependencies:
  - python=3.11
  - pytorch-cpu=2.13.0
  - pip
  - pip: ["-e .[test]"]
