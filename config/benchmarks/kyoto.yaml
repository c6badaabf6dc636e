# Wikipedia's Kyoto articles, Japanese to English (NICT): no spaces, and long-range reordering.
# Where the files are elsewhere, add: --config data_dir=FOLDER
data_dir: ../shared/data/corpora/kyoto-ja-en

source: ja
target: en

train:
  articles: {source: train.ja.xz, target: train.en.xz}
dev: {source: dev.ja, target: dev.en}
test:
  test: {source: test.ja, target: test.en}

systems:
  phrase: {type: phrase}
  hierarchical: {type: hierarchical}
