"""What a job asks for: by its input's size, more on each try, and within what Slurm can give."""

from mtsteps.experiment.slurm import Limits, limits_of

is_short = jobs.is_short


def set_by_user(rulename, resource):
    settings = workflow.resource_settings
    given = [settings.overwrite_resources.get(rulename), settings.default_resources]
    values = (own[resource].raw for own in given if own and resource in own)
    return next((str(value).strip("'\"") for value in values), None)


def limits(rulename):
    if workflow.local_exec and workflow.is_main_process:
        return Limits()
    return limits_of(set_by_user(rulename, "slurm_partition"), "train_nmt" in rulename)


def up_to(threads):
    return lambda wildcards, rulename: min(threads, limits(rulename).threads)


def step_resources(rule):
    def mem_mb(wildcards, attempt, rulename):
        wanted = jobs.estimate(planned(rule, wildcards)).mem_mb(attempt)
        return min(wanted, limits(rulename).mem_mb)

    def runtime(wildcards, attempt, rulename):
        wanted = jobs.estimate(planned(rule, wildcards)).minutes(attempt)
        return min(wanted, limits(rulename).minutes)

    return {"mem_mb": mem_mb, "runtime": runtime}


def gpus(wildcards, rulename):
    if not limits(rulename).has_gpus or set_by_user(rulename, "gres"):
        return None
    processes = planned("train_nmt", wildcards).settings["processes"]
    return 1 if processes == "auto" else processes
