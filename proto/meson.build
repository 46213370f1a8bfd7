proto_sources = files('message.c', 'protocol.c', 'reader.c')
