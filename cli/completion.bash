# Completion for duet. The commands and options come from its --help.
_duet() {
    local word=${COMP_WORDS[COMP_CWORD]} words=
    if ((COMP_CWORD == 1)); then
        words=$("$1" --help | awk '/^  [a-z]/ {print $1}')
    elif [[ $word == -* ]]; then
        words=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -oE '^ +(-., )?--[a-z-]+' | grep -oE -- '--.*')
    elif [[ $COMP_CWORD == 2 && ${COMP_WORDS[1]} =~ ^(show|replay|mark|explain|fix)$ ]]; then
        words=$("$1" list 2>/dev/null | grep -oE '^[0-9a-f]{6}')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}
complete -o default -F _duet duet
