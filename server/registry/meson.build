server_sources += files(
  'bundle.c',
  'http_client.c',
  'registry.c',
)
