criterion = dependency('criterion')

# Each name is a file NAME_test.c, and a program of its own.
foreach name : [
  'avro',
  'shortcuts',
  'store',
  'snapshot',
  'errand',
  'patience',
  'rules',
  'export',
  'expr',
  'format',
  'pipeline',
  'suggest',
  'wire',
  'backlog',
  'client',
  'config',
  'log',
]
  test(name, executable(name + '_test', name + '_test.c', dependencies: [server, client, criterion]),
       timeout: 120)
endforeach
