server_sources += files(
  'compile.c',
  'inputs.c',
  'names.c',
  'row_decoder.c',
  'runner.c',
  'section.c',
  'selection.c',
  'trace.c',
)
