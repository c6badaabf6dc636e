# The default experiment: English to German, on the message catalogues of pretix
# (https://pretix.eu, Apache-2.0). The wheel is downloaded and read as a zip, never installed.
source: en
target: de

train:
  pretix:
    file: pypi:pretix==2026.10.1
    member: pretix/locale/de/LC_MESSAGES/*.po
    sha256: "10473aaf7f5b96cdb7839e366769a50dac41ea1d54794d7dcab1b2a8585e8518"
    align: true  # many messages have several sentences: split them, and align those

# With no `dev` or `test` here, both are held out of the training data.

systems:  # the first is the baseline of the significance tests
  smt: {type: phrase}
  nmt: {type: transformer, epochs: 8}  # a budget for a first look; leave it out for a better system
