rule train_lm:
    """Estimate the n-gram models of the target language."""
    input: step_inputs("train_lm")
    output: step_link("train_lm")
    log: step_log("train_lm")
    params: label=step_label("train_lm")
    resources: **step_resources("train_lm")
    localrule: is_short("train_lm")
    message: "Estimating the language model of {params.label}"
    shell: RUN_STEP


rule extract_phrases:
    """Extract and score phrase pairs."""
    input: step_inputs("extract_phrases")
    output: step_link("extract_phrases")
    log: step_log("extract_phrases")
    params: label=step_label("extract_phrases")
    threads: up_to(4)
    resources: **step_resources("extract_phrases")
    localrule: is_short("extract_phrases")
    message: "Extracting phrases for {params.label}"
    shell: RUN_STEP


rule label_spans:
    """Tag the target side, by a parser or by word classes."""
    input: step_inputs("label_spans")
    output: step_link("label_spans")
    log: step_log("label_spans")
    params: label=step_label("label_spans")
    resources: **step_resources("label_spans")
    localrule: is_short("label_spans")
    message: "Labelling the target side for {params.label}"
    shell: RUN_STEP


rule extract_rules:
    """Extract and score rules with gaps."""
    input: step_inputs("extract_rules")
    output: step_link("extract_rules")
    log: step_log("extract_rules")
    params: label=step_label("extract_rules")
    threads: up_to(4)
    resources: **step_resources("extract_rules")
    localrule: is_short("extract_rules")
    message: "Extracting rules for {params.label}"
    shell: RUN_STEP


rule count_channel:
    """Count the word system's channel model."""
    input: step_inputs("count_channel")
    output: step_link("count_channel")
    log: step_log("count_channel")
    params: label=step_label("count_channel")
    threads: up_to(2)
    resources: **step_resources("count_channel")
    localrule: is_short("count_channel")
    message: "Counting the channel model of {params.label}"
    shell: RUN_STEP


rule tune:
    """Fit the features' weights on the dev set."""
    input: step_inputs("tune")
    output: step_link("tune")
    log: step_log("tune")
    params: label=step_label("tune")
    threads: up_to(8)
    resources: **step_resources("tune")
    message: "Tuning {params.label}"
    shell: RUN_STEP
