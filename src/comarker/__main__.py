from comarker.cli import main

main()
