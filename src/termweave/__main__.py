from termweave.cli.app import main

main()
