server_sources += files(
  'audit.c',
  'encoder.c',
  'inflater.c',
  'snapshot.c',
)
