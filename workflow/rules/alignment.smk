rule align_sentences_part:
    """Align a share of many documents."""
    input: step_inputs("align_sentences_part")
    output: step_link("align_sentences_part")
    log: step_log("align_sentences_part")
    params: label=step_label("align_sentences_part")
    threads: up_to(2)
    resources: **step_resources("align_sentences_part")
    message: "Aligning the sentences of {params.label}"
    shell: RUN_STEP


rule align_sentences:
    """Split documents into sentences, and pair those."""
    input: step_inputs("align_sentences")
    output: step_link("align_sentences")
    log: step_log("align_sentences")
    params: label=step_label("align_sentences")
    threads: up_to(2)
    resources: **step_resources("align_sentences")
    localrule: is_short("align_sentences")
    message: "Aligning the sentences of {params.label}"
    shell: RUN_STEP


rule tokenise:
    """Tokenise, truecase and number the words."""
    input: step_inputs("tokenise")
    output: step_link("tokenise")
    log: step_log("tokenise")
    params: label=step_label("tokenise")
    resources: **step_resources("tokenise")
    localrule: is_short("tokenise")
    message: "Tokenising for {params.label}"
    shell: RUN_STEP


rule align_words:
    """Link the words of each sentence pair."""
    input: step_inputs("align_words")
    output: step_link("align_words")
    log: step_log("align_words")
    params: label=step_label("align_words")
    threads: up_to(8)
    resources: **step_resources("align_words")
    localrule: is_short("align_words")
    message: "Aligning words for {params.label}"
    shell: RUN_STEP
