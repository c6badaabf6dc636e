# In this folder: conda env create --file environment.yml
name: mtsteps
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.15
  - pip
  - pip:
      - --constraint constraints.txt
      - .
