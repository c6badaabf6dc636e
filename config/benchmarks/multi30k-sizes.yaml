# Statistical against neural translation as the training set grows (after Koehn and Knowles 2017),
# on Multi30k from English to German. The curves are results/plots/vary-train_size.test.svg.
# Where the files are elsewhere, add: --config data_dir=FOLDER
data_dir: ../shared/data/corpora/multi30k

source: en
target: de

train:
  captions: {source: train.en.gz, target: train.de.gz}
dev: {source: dev.en, target: dev.de}
test:
  test: {source: test.en, target: test.de}

systems:
  phrase: {type: phrase, vary: {train_size: [500, 2000, 8000, all]}}
  transformer: {type: transformer, vary: {train_size: [500, 2000, 8000, all]}}
