from pancfs.cli import main

main()
