from lrtag.cli.main import main

main()
