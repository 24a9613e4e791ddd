"""Starting, finding and checking the worker; its stand-in; its jobs; and login items."""
