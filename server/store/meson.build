server_sources += files(
  'builder.c',
  'cursor.c',
  'entry.c',
  'generation.c',
  'guard.c',
  'manifest.c',
  'sorter.c',
  'tree.c',
  'update.c',
  'view.c',
)
