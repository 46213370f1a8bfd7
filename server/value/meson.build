server_sources += files(
  'arena.c',
  'iso8601.c',
  'json_writer.c',
  'name_set.c',
  'number.c',
  'packed.c',
  'packer.c',
  'utf8.c',
  'value.c',
)
