ktabled.ini(5)

# NAME

ktabled.ini - the configuration of ktabled

# DESCRIPTION

The file has sections of _name_ = _value_ lines. A comment begins with *#* or
*;*. A long value goes on over lines that are indented further. A duration has a
unit, as in *500ms*, *30s*, *5m*, *36h* or *7d*.

In a value, *${*_NAME_*}* stands for a variable of the environment, and
*${file:*_PATH_*}* for the text of a file.

*ktabled check -c* _file_ names the line of any mistake.

# SECTIONS

; settings
; end

# EXAMPLE

```
[kafka]
bootstrap.servers = localhost:9092

[table blacklist]
topic = blacklist

[stream messages]
from    = messages
join    = blacklist on kafka.key
drop_if = hash in split(blacklist.hashes, ',')
key     = sha1(kafka.key)
to      = messages-clean
```

# SEE ALSO

*ktabled*(8), *ktable*(1), and _configuration.md_ and _expressions.md_ in
_/usr/share/doc/ktabled_.
