server_sources += files(
  'bytes.c',
  'clock.c',
  'duration.c',
  'error.c',
  'files.c',
  'iso8601.c',
  'log.c',
  'memory.c',
  'random.c',
  'suggest.c',
  'thread.c',
  'utf8.c',
)
