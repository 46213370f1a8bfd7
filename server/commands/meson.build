server_sources += files(
  'check.c',
  'command.c',
  'connect.c',
  'help.c',
  'input.c',
  'reload.c',
  'restore.c',
  'run.c',
  'state_lock.c',
  'stop_signals.c',
  'supervisor.c',
  'verify.c',
)
