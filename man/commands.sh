#!/bin/sh
# Usage: commands.sh PROGRAM PAGE
#
# Prints the scdoc page with its line "; commands" replaced by the program's help for each command.
set -eu

sed '/^; commands$/q' "$2"
for command in $("$1" --help | awk '/^  [a-z]+  / { print $1 }'); do
    "$1" "$command" --help
done | awk '
    function escaped(text) {
        gsub(/[*_\\]/, "\\\\&", text)
        sub(/^[-#|[\]:;.]/, "\\\\&", text)
        return text
    }
    /^Usage: / { print examples ? "```\n" : ""; print "## " substr($0, 8); examples = option = 0; next }
    examples { print substr($0, 3); next }
    /^Examples:/ { print $0 "\n```"; examples = 1; next }
    /^Options:/ { next }
    /^ +-/ {
        sub(/^ +/, "")
        option = 1
        common = /--(config|socket|timeout|help) /
        match($0, /  +/)
        if (!common) print "\n*" substr($0, 1, RSTART - 1) "*\n\t" escaped(substr($0, RSTART + RLENGTH))
        next
    }
    option && sub(/^ +/, "") { if (!common) print "\t" escaped($0); next }
    { print escaped($0) }
    END { if (examples) print "```" }
'
sed '1,/^; commands$/d' "$2"
