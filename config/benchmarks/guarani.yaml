# Spanish to Guarani, from the AmericasNLP 2021 shared task (Mager et al. 2021).
# Where the files are elsewhere, add: --config data_dir=FOLDER
data_dir: ../shared/data/corpora/americasnlp-es-gn

source: es
target: gn

train:
  news: {source: train.es.xz, target: train.gn.xz}
dev: {source: dev.es, target: dev.gn}
test:
  test: {source: test.es, target: test.gn}

systems:
  phrase: {type: phrase}
  hierarchical: {type: hierarchical}
  transformer: {type: transformer}
