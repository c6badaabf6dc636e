include: "workflow/rules/pipeline.smk"


rule all:
    input: EVERYTHING
    default_target: True
    message: "Done"
