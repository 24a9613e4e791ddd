from totalrecall.door import main

main()
