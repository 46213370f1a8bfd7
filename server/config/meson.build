server_sources += files(
  'config.c',
  'conflicts.c',
  'expand.c',
  'find.c',
  'schema.c',
  'sections.c',
  'source.c',
  'values.c',
)
