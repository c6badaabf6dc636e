"""The whole workflow but for `rule all`, which Snakemake takes only from the Snakefile itself."""

from snakemake.utils import min_version

min_version("9.27")

# A config given with --configfile, or to a module, stands alone.
is_given = workflow.overwrite_configfiles or workflow.modifier.skip_configfile
if workflow.is_main_process and not is_given and not {"train", "config"} & set(config):
    config.clear()  # --config is applied again after the file, whose order of systems then holds

    configfile: "config/config.yaml"


include: "common.smk"
include: "resources.smk"
include: "corpora.smk"
include: "alignment.smk"
include: "lookup.smk"
include: "smt.smk"
include: "nmt.smk"
include: "combining.smk"
include: "evaluation.smk"

if workflow.is_main_process:

    include: "results.smk"

else:
    EVERYTHING = []  # a cluster job runs one step, and results are written where the run began
