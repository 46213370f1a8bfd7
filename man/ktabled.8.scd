ktabled(8)

# NAME

ktabled - keep Kafka topics as local tables, and run messages past them

# SYNOPSIS

*ktabled* _command_ *-c* _file_ [_argument_...]

*ktabled* [_command_] *--help*

*ktabled --version*

# DESCRIPTION

*ktabled* replays Kafka topics into tables on disk and keeps them current. Its
streams filter, join and reshape messages on their way from one topic to
another. Programs look keys up over a Unix socket, as *ktable*(1) does.

*-c*, *--config* _file_ names the configuration; see *ktabled.ini*(5).

# COMMANDS
; commands

# SIGNALS

On SIGTERM or SIGINT the server finishes its batches, commits and exits. It
waits at most five seconds for Kafka. A second signal ends it at once.

# EXIT STATUS

0 on success, 1 on a failure, and 2 for a mistake in the command line or the
configuration.

# ENVIRONMENT

*NOTIFY_SOCKET*
	Where to tell *systemd*(1) of readiness and of the tables' progress.

# FILES

_/etc/ktabled/ktabled.ini_
	The configuration of _ktabled.service_.

_/var/lib/ktabled_, _/run/ktabled/ktabled.sock_
	The default state folder and socket.

# SEE ALSO

*ktable*(1), *ktabled.ini*(5), and the manual in _/usr/share/doc/ktabled_.
