rule learn_subwords:
    """Learn the subword vocabulary."""
    input: step_inputs("learn_subwords")
    output: step_link("learn_subwords")
    log: step_log("learn_subwords")
    params: label=step_label("learn_subwords")
    resources: **step_resources("learn_subwords")
    localrule: is_short("learn_subwords")
    message: "Learning subwords for {params.label}"
    shell: RUN_STEP


rule encode:
    """Cut the training pairs into subwords."""
    input: step_inputs("encode")
    output: step_link("encode")
    log: step_log("encode")
    params: label=step_label("encode")
    resources: **step_resources("encode")
    localrule: is_short("encode")
    message: "Encoding the training data of {params.label}"
    shell: RUN_STEP


rule train_nmt:
    """Train a neural model."""
    input: step_inputs("train_nmt")
    output: step_link("train_nmt")
    log: step_log("train_nmt")
    params: label=step_label("train_nmt")
    threads: up_to(8)
    resources: **step_resources("train_nmt"), gpu=gpus, nodes=1
    message: "Training {params.label}"
    shell: RUN_STEP


rule learn_shortlist:
    """Find the subwords that are worth scoring for each source subword."""
    input: step_inputs("learn_shortlist")
    output: step_link("learn_shortlist")
    log: step_log("learn_shortlist")
    params: label=step_label("learn_shortlist")
    resources: **step_resources("learn_shortlist")
    localrule: is_short("learn_shortlist")
    message: "Learning the shortlist of {params.label}"
    shell: RUN_STEP
