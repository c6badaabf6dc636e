# Multi30k image captions, German to English (Elliott et al. 2016), tested on test_2016_flickr.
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
  phrase: {type: phrase}
  transformer: {type: transformer}
  rnn: {type: rnn}
