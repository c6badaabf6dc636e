# The kinds of attention on Multi30k, German to English, on a short budget.
# Where the files are elsewhere, add: --config data_dir=FOLDER
data_dir: ../shared/data/corpora/multi30k

source: de
target: en

train:
  captions: {source: train.de.gz, target: train.en.gz}
dev: {source: dev.de, target: dev.en}
test:
  test: {source: test.de, target: test.en}

systems:
  lstm:
    type: rnn
    width: 128
    encoder_layers: 1
    epochs: 3
    vary: {attention: [none, dot, multiplicative, additive]}
