# Each name is a file NAME_fuzz.c, with its seeds in corpus/NAME. With -Dfuzz=true it is a libFuzzer
# program; otherwise it is a test that replays the seeds.
foreach name : [
  'avro',
  'config',
  'expression',
  'json',
  'wire',
]
  corpus = meson.current_source_dir() / 'corpus' / name
  if get_option('fuzz')
    executable(name + '_fuzz', name + '_fuzz.c', dependencies: [server, client],
               link_args: '-fsanitize=fuzzer')
  else
    test(name + '_seeds',
         executable(name + '_replay', name + '_fuzz.c', 'replay.c', dependencies: [server, client]),
         args: corpus)
  endif
endforeach
