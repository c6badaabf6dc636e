rule fetch:
    """Download a corpus."""
    input: step_inputs("fetch")
    output: step_link("fetch")
    log: step_log("fetch")
    params: label=step_label("fetch")
    localrule: True
    message: "Downloading {params.label}"
    shell: RUN_STEP


rule read:
    """Read a corpus, or a dev or test set."""
    input: step_inputs("read")
    output: step_link("read")
    log: step_log("read")
    params: label=step_label("read")
    resources: **step_resources("read")
    localrule: is_short("read")
    message: "Reading {params.label}"
    shell: RUN_STEP


rule hold_out:
    """Choose a dev or test set from the training data."""
    input: step_inputs("hold_out")
    output: step_link("hold_out")
    log: step_log("hold_out")
    params: label=step_label("hold_out")
    resources: **step_resources("hold_out")
    localrule: is_short("hold_out")
    message: "Holding out {params.label}"
    shell: RUN_STEP


rule clean_part:
    """Judge a share of a large corpus."""
    input: step_inputs("clean_part")
    output: step_link("clean_part")
    log: step_log("clean_part")
    params: label=step_label("clean_part")
    threads: up_to(4)
    resources: **step_resources("clean_part")
    message: "Cleaning {params.label}"
    shell: RUN_STEP


rule clean:
    """Remove the pairs that would teach a system wrongly."""
    input: step_inputs("clean")
    output: step_link("clean")
    log: step_log("clean")
    params: label=step_label("clean")
    threads: up_to(4)
    resources: **step_resources("clean")
    localrule: is_short("clean")
    message: "Cleaning {params.label}"
    shell: RUN_STEP


rule exclude:
    """Remove the pairs that share a sentence with a dev or test set."""
    input: step_inputs("exclude")
    output: step_link("exclude")
    log: step_log("exclude")
    params: label=step_label("exclude")
    resources: **step_resources("exclude")
    localrule: is_short("exclude")
    message: "Excluding dev and test text from {params.label}"
    shell: RUN_STEP


rule measure_overlap:
    """Count the lines of a set that the training data has too."""
    input: step_inputs("measure_overlap")
    output: step_link("measure_overlap")
    log: step_log("measure_overlap")
    params: label=step_label("measure_overlap")
    resources: **step_resources("measure_overlap")
    localrule: is_short("measure_overlap")
    message: "Measuring the overlap of {params.label}"
    shell: RUN_STEP


rule sample:
    """Take a part of the training data."""
    input: step_inputs("sample")
    output: step_link("sample")
    log: step_log("sample")
    params: label=step_label("sample")
    resources: **step_resources("sample")
    localrule: is_short("sample")
    message: "Sampling the pairs of {params.label}"
    shell: RUN_STEP
