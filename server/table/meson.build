server_sources += files(
  'barrier.c',
  'checker.c',
  'intake.c',
  'load.c',
  'rules.c',
  'state.c',
  'table.c',
  'upkeep.c',
  'writer.c',
)
