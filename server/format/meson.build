server_sources += files(
  'csv_reader.c',
  'envelope.c',
  'format.c',
  'json_document.c',
  'json_reader.c',
  'picker.c',
  'stored_row.c',
)
