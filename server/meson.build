rdkafka_prefix = get_option('rdkafka_prefix')
if rdkafka_prefix == ''
  rdkafka = dependency('rdkafka', version: '>= 2.0.2')
  rdkafka_headers = rdkafka.get_variable('includedir')
else
  # That librdkafka needs the OpenSSL and libcurl beside it, so its folder is searched first.
  rdkafka = declare_dependency(link_args: [
    rdkafka_prefix / 'lib' / 'librdkafka.so',
    '-Wl,-rpath,' + rdkafka_prefix / 'lib',
    '-Wl,--allow-shlib-undefined',
  ])
  rdkafka_headers = rdkafka_prefix / 'include'
endif

# The libcurl beside that librdkafka is the one loaded, so it is also the one linked.
curl = dependency('libcurl')
if rdkafka_prefix != '' and import('fs').exists(rdkafka_prefix / 'lib' / 'libcurl.so')
  curl = [curl.partial_dependency(compile_args: true),
          declare_dependency(link_args: rdkafka_prefix / 'lib' / 'libcurl.so')]
endif

server_libraries = [
  rdkafka,
  declare_dependency(compile_args: '-isystem' + rdkafka_headers / 'librdkafka'),
  dependency('lmdb'),
  dependency('yajl'),
  dependency('libcrypto'),
  curl,
  dependency('libxxhash'),
  dependency('libzstd'),
  dependency('libevent'),
  dependency('inih'),
  cc.find_library('csv'),
  cc.find_library('unistring'),
  cc.find_library('m'),
  msgpack,
  threads,
]

# The sanitizers bring an allocator of their own.
allocator = []
if get_option('b_sanitize') == 'none'
  # Nothing names it, so the linker would drop it as unused.
  allocator = declare_dependency(
    dependencies: dependency('jemalloc').partial_dependency(compile_args: true),
    link_args: '-Wl,--push-state,--no-as-needed,-ljemalloc,--pop-state')
endif

# Each part, lowest layer first, adds its files to server_sources.
server_sources = []
foreach part : ['base', 'value', 'format', 'expr', 'store', 'kafka', 'registry', 'pipeline',
                'snapshot', 'table', 'stream', 'reload', 'service', 'rpc', 'http', 'config', 'commands']
  subdir(part)
endforeach

server_includes = [include_directories('.'), root_includes]
server = declare_dependency(
  link_with: static_library('server', server_sources,
    include_directories: server_includes, dependencies: server_libraries),
  include_directories: server_includes,
  dependencies: server_libraries)
