server_sources += files(
  'admin.c',
  'batch.c',
  'brokers.c',
  'client.c',
  'consumer.c',
  'fetch.c',
  'fixed.c',
  'identity.c',
  'probe.c',
  'producer.c',
  'reader.c',
  'settings.c',
)
