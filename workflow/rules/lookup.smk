rule read_dictionary:
    """Read a user's dictionary."""
    input: step_inputs("read_dictionary")
    output: step_link("read_dictionary")
    log: step_log("read_dictionary")
    params: label=step_label("read_dictionary")
    resources: **step_resources("read_dictionary")
    localrule: is_short("read_dictionary")
    message: "Reading {params.label}"
    shell: RUN_STEP


rule learn_lexicon:
    """Choose one translation for each word."""
    input: step_inputs("learn_lexicon")
    output: step_link("learn_lexicon")
    log: step_log("learn_lexicon")
    params: label=step_label("learn_lexicon")
    resources: **step_resources("learn_lexicon")
    localrule: is_short("learn_lexicon")
    message: "Learning the lexicon of {params.label}"
    shell: RUN_STEP


rule index_memory:
    """Index the training pairs as examples."""
    input: step_inputs("index_memory")
    output: step_link("index_memory")
    log: step_log("index_memory")
    params: label=step_label("index_memory")
    resources: **step_resources("index_memory")
    localrule: is_short("index_memory")
    message: "Indexing the examples of {params.label}"
    shell: RUN_STEP
