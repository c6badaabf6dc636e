rule reverse:
    """Swap the sides of a corpus or a set."""
    input: step_inputs("reverse")
    output: step_link("reverse")
    log: step_log("reverse")
    params: label=step_label("reverse")
    resources: **step_resources("reverse")
    localrule: is_short("reverse")
    message: "Reversing {params.label}"
    shell: RUN_STEP


rule copy_model:
    """Copy a part of a stored system into the store."""
    input: step_inputs("copy_model")
    output: step_link("copy_model")
    log: step_log("copy_model")
    params: label=step_label("copy_model")
    resources: **step_resources("copy_model")
    localrule: is_short("copy_model")
    message: "Copying {params.label}"
    shell: RUN_STEP


rule synthesise_part:
    """Translate a share of a large text, for training."""
    input: step_inputs("synthesise_part")
    output: step_link("synthesise_part")
    log: step_log("synthesise_part")
    params: label=step_label("synthesise_part")
    threads: up_to(4)
    resources: **step_resources("synthesise_part")
    message: "Making up pairs: {params.label}"
    shell: RUN_STEP


rule synthesise:
    """Make training pairs of a text and its translation."""
    input: step_inputs("synthesise")
    output: step_link("synthesise")
    log: step_log("synthesise")
    params: label=step_label("synthesise")
    threads: up_to(4)
    resources: **step_resources("synthesise")
    localrule: is_short("synthesise")
    message: "Making up pairs: {params.label}"
    shell: RUN_STEP


rule tune_reranker:
    """Weigh the systems that judge a reranker's lists."""
    input: step_inputs("tune_reranker")
    output: step_link("tune_reranker")
    log: step_log("tune_reranker")
    params: label=step_label("tune_reranker")
    threads: up_to(4)
    resources: **step_resources("tune_reranker")
    localrule: is_short("tune_reranker")
    message: "Tuning {params.label}"
    shell: RUN_STEP
