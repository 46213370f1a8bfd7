server_sources += files(
  'claims.c',
  'control.c',
  'deliver.c',
  'loop.c',
  'pauses.c',
  'process.c',
  'start.c',
  'status.c',
  'stream.c',
  'watcher.c',
  'worker.c',
)
