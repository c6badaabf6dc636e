# Every family of systems on Multi30k, German to English (Elliott et al. 2016).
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
  dictionary: {type: dictionary}
  example: {type: example}
  word: {type: word}
  hierarchical: {type: hierarchical}
  syntax: {type: syntax}
  rnn: {type: rnn}
  transformer: {type: transformer}
