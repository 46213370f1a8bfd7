server_sources += files(
  'bytes.c',
  'clock.c',
  'duration.c',
  'error.c',
  'files.c',
  'log.c',
  'memory.c',
  'random.c',
  'suggest.c',
  'thread.c',
)
