reference = executable('reference', 'reference.c', dependencies: server)
scdoc = find_program('scdoc')
commands = find_program('commands.sh')

# Each page, and what fills in its generated part.
foreach page, filler : {
  'ktable.1': [commands, ktable],
  'ktabled.8': [commands, ktabled],
  'ktabled.ini.5': [reference],
}
  filled = custom_target(page + '.scd', input: page + '.scd', output: page + '.filled',
                         command: filler + ['@INPUT@'], capture: true)
  custom_target(page, input: filled, output: page, command: scdoc, feed: true, capture: true,
                install: true, install_dir: get_option('mandir') / 'man' + page.split('.')[-1])
endforeach

# `ninja -C build docs` brings the generated parts of these pages up to date.
run_target('docs', command: [
  'sh', '-ec', 'for page; do "$0" "$page" >"$page.new"; mv "$page.new" "$page"; done', reference,
  files('../docs/configuration.md', '../docs/metrics.md'),
])
