from mwgames.cli.app import main

main()
