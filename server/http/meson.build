server_sources += files('http.c', 'prometheus.c')
