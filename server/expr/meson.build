server_sources += files(
  'arithmetic.c',
  'casts.c',
  'compare.c',
  'digests.c',
  'expr.c',
  'leaves.c',
  'lexer.c',
  'logic.c',
  'parser.c',
  'split.c',
  'terms.c',
  'text.c',
)
