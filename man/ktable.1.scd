ktable(1)

# NAME

ktable - look up rows in a running ktabled, watch it, and control its streams

# SYNOPSIS

*ktable* [_option_...] _command_ [_argument_...]

# OPTIONS

Every command takes these. Put *--* before a key that begins with a dash.

*-s*, *--socket* _path_
	The server's socket. By default it is *$KTABLE_SOCKET*, or else
	_/run/ktabled/ktabled.sock_.

*-t*, *--timeout* _duration_
	Give up after this long, as in *500ms*, *30* or *2m*. *0* is never.

*-h*, *--help*
	Print the help of the command, or the list of commands.

*-V*, *--version*
	Print the version.

# COMMANDS
; commands

# EXIT STATUS

As for *grep*(1): 0 for found or done, 1 for not found or not yet, and 2 for an
error. A table that cannot answer is an error, and never "not found".

# SEE ALSO

*ktabled*(8), *ktabled.ini*(5), and _lookups.md_ in _/usr/share/doc/ktabled_.
