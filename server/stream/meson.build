server_sources += files()
