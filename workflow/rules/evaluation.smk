rule translate_part:
    """Translate a share of a large set."""
    input: step_inputs("translate_part")
    output: step_link("translate_part")
    log: step_log("translate_part")
    params: label=step_label("translate_part")
    threads: up_to(4)
    resources: **step_resources("translate_part")
    message: "Translating: {params.label}"
    shell: RUN_STEP


rule translate:
    """Translate a dev or test set."""
    input: step_inputs("translate")
    output: step_link("translate")
    log: step_log("translate")
    params: label=step_label("translate")
    threads: up_to(4)
    resources: **step_resources("translate")
    localrule: is_short("translate")
    message: "Translating: {params.label}"
    shell: RUN_STEP


rule run_command:
    """Translate a set with another program."""
    input: step_inputs("run_command")
    output: step_link("run_command")
    log: step_log("run_command")
    params: label=step_label("run_command")
    resources: **step_resources("run_command")
    message: "Translating: {params.label}"
    shell: RUN_STEP


rule read_translation:
    """Read a file of translations or post-edits."""
    input: step_inputs("read_translation")
    output: step_link("read_translation")
    log: step_log("read_translation")
    params: label=step_label("read_translation")
    resources: **step_resources("read_translation")
    localrule: is_short("read_translation")
    message: "Reading {params.label}"
    shell: RUN_STEP


rule score:
    """Compute BLEU, chrF and TER."""
    input: step_inputs("score")
    output: step_link("score")
    log: step_log("score")
    params: label=step_label("score")
    resources: **step_resources("score")
    localrule: is_short("score")
    message: "Scoring {params.label}"
    shell: RUN_STEP


rule score_edits:
    """Compute HTER and mTER."""
    input: step_inputs("score_edits")
    output: step_link("score_edits")
    log: step_log("score_edits")
    params: label=step_label("score_edits")
    resources: **step_resources("score_edits")
    localrule: is_short("score_edits")
    message: "Scoring against post-edits: {params.label}"
    shell: RUN_STEP


rule survey:
    """Count what the training data has of each set's words."""
    input: step_inputs("survey")
    output: step_link("survey")
    log: step_log("survey")
    params: label=step_label("survey")
    resources: **step_resources("survey")
    localrule: is_short("survey")
    message: "Counting unknown words against {params.label}"
    shell: RUN_STEP
