# A Transformer on Multi30k, German to English, given over an hour of one core.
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
  transformer:
    type: transformer
    vocabulary_size: 6000
    width: 192
    encoder_layers: 4
    decoder_layers: 3
    epochs: 24
    batch_tokens: 2000
    dropout: 0.2
    consistency: 3
    patience: 0
