server_sources += files(
  'bundle.c',
  'connection.c',
  'registry.c',
)
