from mtsteps.cli.app import main

main()
