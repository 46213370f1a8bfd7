server_sources += files(
  'avro_reader.c',
  'avro_schema.c',
  'avro_values.c',
  'csv_reader.c',
  'envelope.c',
  'format.c',
  'framed.c',
  'json_document.c',
  'json_reader.c',
  'picker.c',
  'schema.c',
  'stored_row.c',
)
