"""`mtsteps extract`."""

from mtsteps.cli import options
from mtsteps.cli.output import emit


def extract(
    file: options.File,
    file2: options.SecondFile = None,
    *,
    source: options.Source,
    target: options.Target,
    align: options.Align = False,
    columns: options.Columns = None,
    member: options.Member = None,
    encoding: options.Encoding = None,
    sha256: options.Digests = None,
    output_format: options.Format = options.PairFormat.tsv,
    output: options.Output = None,
) -> None:
    """Print the pairs of a corpus in any format: source, tab, target."""
    from mtsteps.cli.corpus import Request, opened, pair_lines
    from mtsteps.corpus.pairs import read_pairs

    reading = {"columns": columns, "member": member, "encoding": encoding}
    with opened(Request([file, file2], source, target, reading, align, sha256)) as corpus:
        emit(
            pair_lines(read_pairs(corpus.folder), corpus.languages, output_format == "tmx"), output
        )
