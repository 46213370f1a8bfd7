server_sources += files(
  'state_lock.c',
)
