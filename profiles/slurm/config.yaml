# snakemake --profile profiles/slurm
# Steps ask for their own threads, memory and time, within what `sinfo` says the partition has.
executor: slurm
jobs: 100        # in the queue at once
local-cores: 2   # for the short steps, which run where Snakemake does
latency-wait: 60

# Each try asks for more memory and time, and training goes on from its checkpoint.
retries: 5

slurm-init-seconds-before-status-checks: 10

# Where the defaults will not do:
# default-resources:
#   slurm_account: my-project
#   slurm_partition: batch

# Neural training asks for a GPU if its partition has any:
# set-resources:
#   train_nmt:
#     slurm_partition: gpu
