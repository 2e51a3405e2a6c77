# Completes commands and options from the program's own help, and all else as file names.
_kontor() {
  local program=${COMP_WORDS[0]} current=${COMP_WORDS[COMP_CWORD]} commands command= word choices=
  commands=$("$program" --help | sed -n '/^SUBCOMMANDS/,$ s/^  \([a-z][a-z]*\) .*/\1/p')
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if [[ -z $command && -n $word ]] && grep -qxF -- "$word" <<<"$commands"; then command=$word; fi
  done
  case ${COMP_WORDS[COMP_CWORD - 1]} in
    --dialect) choices="tsql spark postgres" ;;
    --format) choices="table csv jsonl parquet" ;;
    *)
      if [[ $current == -* ]]; then
        choices=$({ "$program" --help; "$program" $command --help; } | grep -o -- '--[a-z][a-z-]*' | sort -u)
      elif [[ -z $command && ${COMP_WORDS[COMP_CWORD - 1]} != -* ]]; then
        choices=$commands
      fi
      ;;
  esac
  COMPREPLY=($(compgen -W "$choices" -- "$current"))
}
complete -o default -F _kontor kontor
