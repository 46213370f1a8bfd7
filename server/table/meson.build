server_sources += files(
  'barrier.c',
  'checker.c',
  'intake.c',
  'load.c',
  'publish.c',
  'rules.c',
  'state.c',
  'table.c',
  'upkeep.c',
  'waits.c',
  'writer.c',
)
