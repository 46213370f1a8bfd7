project('ktabled', 'c',
  version: '0.1.0',
  meson_version: '>= 1.0',
  default_options: ['warning_level=2', 'buildtype=debugoptimized'])

cc = meson.get_compiler('c')
if not cc.version().version_compare(cc.get_id() == 'clang' ? '>= 22' : '>= 16')
  error('needs GCC 16 or clang 22, but has', cc.get_id(), cc.version(), '; set CC to choose another')
endif

# Debian 12's meson has no c_std=c23.
add_project_arguments(
  '-std=c23', '-D_GNU_SOURCE', '-DKTABLED_VERSION="@0@"'.format(meson.project_version()),
  '-Wshadow', '-Wmissing-prototypes', '-Wvla', '-Wno-unused-parameter',
  language: 'c')

if get_option('fuzz')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'c')
  add_project_link_arguments('-fsanitize=fuzzer-no-link', language: 'c')
endif

root_includes = include_directories('.', 'include')
threads = dependency('threads')
msgpack = dependency('msgpack-c', 'msgpack')

subdir('proto')
subdir('server')
subdir('client')

ktabled = executable('ktabled', 'server/main.c', dependencies: [server, allocator], install: true)
ktable = executable('ktable', command_sources,
  include_directories: server_includes, dependencies: command_dependencies, install: true)

subdir('man')
subdir('ops')

if get_option('tests')
  subdir('tests/unit')
endif
if get_option('tests') or get_option('fuzz')
  subdir('tests/fuzz')
endif
