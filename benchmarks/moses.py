"""Moses as a peer. $MOSES is its folder, with scripts/ and bin/; fast_align is on PATH."""

import os
import re
import shlex
from itertools import groupby
from pathlib import Path

from benchmarks.measuring import Cost, find_peer, lines_of, measure
from mtsteps.files import write_lines

# Its usual baseline, with the quickest aligner and decoder that it can use.
PIPELINE = """
set -eu -o pipefail; S=$MOSES/scripts B=$MOSES/bin
for L in $F $E; do
  for set in train dev test; do
    $S/tokenizer/tokenizer.perl -q -l $L < $set.$L > $set.tok.$L
    [ $set = train ] && $S/recaser/train-truecaser.perl --model case.$L --corpus train.tok.$L
    $S/recaser/truecase.perl --model case.$L < $set.tok.$L > $set.true.$L
  done
done
$S/training/clean-corpus-n.perl train.true $F $E clean 1 80
paste clean.$F clean.$E | sed 's/\\t/ ||| /' > both
$FAST_ALIGN -i both -d -o -v > forward; $FAST_ALIGN -i both -d -o -v -r > reverse
mkdir model
$(dirname $FAST_ALIGN)/atools -i forward -j reverse -c grow-diag-final-and > model/aligned.gdfa
$B/lmplz -o 5 -S 500M < train.true.$E > lm.arpa; $B/build_binary lm.arpa lm
$S/training/train-model.perl --root-dir . --corpus clean --f $F --e $E --first-step 4 \\
  --alignment gdfa --reordering msd-bidirectional-fe --lm 0:5:$PWD/lm:8
SEARCH="-search-algorithm 1 -cube-pruning-pop-limit $LIMIT -threads 1"
$S/training/mert-moses.pl $PWD/dev.true.$F $PWD/dev.true.$E $B/moses2 model/moses.ini \\
  --mertdir $B --batch-mira --return-best-dev --maximum-iterations 6 --decoder-flags "$SEARCH"
$S/training/filter-model-given-input.pl filtered mert-work/moses.ini test.true.$F
$B/moses2 -f filtered/moses.ini $SEARCH < test.true.$F | $S/recaser/detruecase.perl \\
  | $S/tokenizer/detokenizer.perl -q -l $E > translation
"""


def find_moses() -> Path | None:
    if not os.getenv("MOSES"):
        print("Moses is missing: set $MOSES to its folder")
        return None
    return Path(os.environ["MOSES"])


def train_and_translate(folder: Path, source: str, target: str, limit: int) -> Cost | None:
    """From train, dev and test files in the folder, to the file `translation`."""
    if not (find_moses() and (aligner := find_peer("fast_align"))):
        return None
    variables = f"F={source} E={target} LIMIT={limit} FAST_ALIGN={shlex.quote(aligner)}"
    return measure(["bash", "-c", variables + PIPELINE], folder)


def binarise(moses: Path, folder: Path) -> Path:
    """An export in the forms that moses2 is quickest with. Returns their config."""
    tables = (lines_of(folder / name) for name in ("phrase-table", "reordering-table"))
    write_lines(
        folder / "merged",
        (
            f"{rule} ||| ||| {{{{LexRO {orientations.rpartition('||| ')[2]}}}}}"
            for rule, orientations in zip(*tables, strict=True)
        ),
    )
    options = ["--num-scores", "5", "--num-lex-scores", "6", "--log-prob", "--input-pt", "merged"]
    measure([moses / "bin/CreateProbingPT", *options, "--output-dir", "probing"], folder)
    for model in folder.glob("*.arpa"):
        measure([moses / "bin/build_binary", model, model.with_suffix(".binary")], folder)
    config = (folder / "moses.ini").read_text().replace(".arpa", ".binary")
    config = config.replace("PhraseDictionaryMemory name", "ProbingPT name")
    config = re.sub(r"path=\S*reordering-table", "property-index=0", config)
    (folder / "binary.ini").write_text(config.replace("/phrase-table", "/probing"))
    return folder / "binary.ini"


def best_scores(n_best: Path) -> list[float]:
    """Each sentence's best model score. Asked for one translation, moses2 may list two."""
    rows = [line.split("|||") for line in lines_of(n_best)]
    return [float(next(group)[3]) for _, group in groupby(rows, lambda row: row[0])]
