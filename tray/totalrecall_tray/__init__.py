"""The tray icon. Only `pystray_panel` and `x11` import a GUI library, and they are imported late."""
