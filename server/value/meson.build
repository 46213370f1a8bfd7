server_sources += files(
  'arena.c',
  'json_writer.c',
  'name_set.c',
  'number.c',
  'packed.c',
  'packer.c',
  'value.c',
)
