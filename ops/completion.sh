# Completion for ktable and ktabled. Commands and options come from their help, and the names of
# tables and streams from the running server or the file given with -c.
# shellcheck shell=bash

_ktabled_names() {
    local program=$1 kind=$2 source=$3
    if [[ ${program##*/} == ktabled ]]; then
        [[ ! -f $source ]] || sed -nE "s/^\s*\[\s*($kind)\s+([^] ]+).*/\2/Ip" -- "$source"
    else
        "$program" ${source:+--socket "$source"} --timeout 1 status 2>/dev/null |
            awk -v kind="^($kind)\$" '/^(TABLE|STREAM) / { wanted = $1 ~ kind; next } wanted'
    fi | grep -oE '^[[:alnum:]_][[:alnum:]_.-]*'
}

_ktabled() {
    local program=$1 word=$2 command='' source='' operands=0 words='' help i
    help=$("$program" --help 2>/dev/null)
    for ((i = 1; i < COMP_CWORD; i++)); do
        if [[ ${COMP_WORDS[i]} != -* && -z $command ]]; then
            command=${COMP_WORDS[i]}
            help=$("$program" "$command" --help 2>/dev/null)
        elif [[ ${COMP_WORDS[i]} != -* ]]; then
            ((++operands))
        elif [[ $help =~ \ "${COMP_WORDS[i]}"(,\ --[a-z-]+)?\ [A-Z] ]]; then
            [[ ${COMP_WORDS[i]} != @(-s|--socket|-c|--config) ]] || source=${COMP_WORDS[i + 1]}
            ((++i))
        fi
    done

    # With no words offered, the shell completes file names.
    local usage=${help%%$'\n'*}
    if ((i > COMP_CWORD)); then
        words=''
    elif [[ $word == -* ]]; then
        words=$(grep -oE -- '--[a-z][a-z-]+' <<<"$help" | sort -u)
    elif [[ -z $command ]]; then
        words=$(awk '/^  [a-z]+  / { print $1 }' <<<"$help")
    elif ((operands == 0)) || [[ $usage == *STREAM]... ]]; then
        local kinds
        kinds=$(grep -oE 'TABLE|STREAM' <<<"$usage" | paste -sd'|')
        words=$(_ktabled_names "$program" "${kinds:-none}" "$source")
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _ktabled ktable ktabled
