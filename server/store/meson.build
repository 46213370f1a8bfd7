server_sources += files(
  'builder.c',
  'check.c',
  'cursor.c',
  'entry.c',
  'generation.c',
  'guard.c',
  'manifest.c',
  'shortcuts.c',
  'sorter.c',
  'tree.c',
  'update.c',
  'view.c',
)
