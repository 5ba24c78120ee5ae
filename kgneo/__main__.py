from kgneo.cli import main

main()
