# Completion of landgate for bash. Where landgate offers nothing, file names are completed.
_landgate() {
  local words=("${COMP_WORDS[@]:1:COMP_CWORD}") word about offered
  [[ ${words[COMP_CWORD - 1]} == = ]] && words+=("")
  # Standard input stays the terminal, without which landgate does not use the saved login.
  offered=$(landgate completion bash -- "${words[@]}" 2>/dev/null)
  COMPREPLY=()
  while IFS=$'\t' read -r word about; do
    [[ -n $word ]] && COMPREPLY+=("$word")
  done <<<"$offered"
  return 0
}
complete -o default -F _landgate landgate
