usage:
  mandatory-flags:
    desc: Install the package first, with `pip install .`; its environment runs every step.
  software-stack-deployment:
    conda: false
    apptainer: false
    apptainer+conda: false
  report: true
