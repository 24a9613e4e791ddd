from totalrecall.cli.main import main

main()
