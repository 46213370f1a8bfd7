server_sources += files(
  'check.c',
  'command.c',
  'connect.c',
  'help.c',
  'run.c',
  'state_lock.c',
  'stop_signals.c',
  'supervisor.c',
)
