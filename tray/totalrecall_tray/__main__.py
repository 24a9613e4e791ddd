from totalrecall_tray.launch import main

main()
