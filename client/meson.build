# The command and the tests link this, so that they run without the installed library.
client_library = static_library('ktable_static',
  proto_sources + files(
    'library/client.c',
    'library/json.c',
    'library/lookups.c',
    'library/transport.c',
  ),
  include_directories: root_includes, dependencies: msgpack, pic: true)
client = declare_dependency(
  link_with: client_library, include_directories: root_includes, dependencies: msgpack)

exports = meson.current_source_dir() / 'library/libktable.map'
libktable = shared_library('ktable',
  link_whole: client_library,
  link_args: '-Wl,--version-script=' + exports, link_depends: exports,
  version: meson.project_version(), soversion: 0, install: true)
install_headers('../include/ktable/ktable.h', subdir: 'ktable')
import('pkgconfig').generate(
  name: 'ktable', description: 'Lookups in the tables of a running ktabled',
  version: meson.project_version(), libraries: ['-L${libdir}', '-lktable'])

# Built here too, so that the warnings and clang-tidy cover it.
executable('lookup', '../examples/lookup.c', dependencies: client, build_by_default: get_option('tests'))

# It borrows plumbing from the server's lowest layer, and none of the server's libraries.
command_sources = files(
  'command/archive.c',
  'command/command.c',
  'command/controls.c',
  'command/draft.c',
  'command/explain.c',
  'command/get.c',
  'command/help.c',
  'command/main.c',
  'command/output.c',
  'command/scan.c',
  'command/snapshot.c',
  'command/status.c',
  'command/wait.c',
  '../server/base/bytes.c',
  '../server/base/clock.c',
  '../server/base/duration.c',
  '../server/base/error.c',
  '../server/base/files.c',
  '../server/base/iso8601.c',
  '../server/base/memory.c',
  '../server/base/suggest.c',
  '../server/base/typed.c',
  '../server/base/utf8.c',
)
command_dependencies = [client, cc.find_library('m'), cc.find_library('unistring')]
