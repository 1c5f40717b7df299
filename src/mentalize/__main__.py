from mentalize.cli import main

main()
