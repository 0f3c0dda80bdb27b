#compdef landgate
# Completion of landgate for zsh. Where landgate offers nothing, file names are completed.
_landgate() {
  local -a offered
  # Without the terminal as its input, landgate does not use the saved login.
  offered=(${(f)"$(landgate completion zsh -- "${(@)words[2,CURRENT]}" 2>/dev/null </dev/tty)"})
  offered=("${(@)${(@)offered/%$'\t'/}/$'\t'/:}")
  if ((${#offered})); then _describe landgate offered -M 'm:{a-z}={A-Z}'; else _files; fi
}
if [[ $funcstack[1] == _landgate ]]; then _landgate; else compdef _landgate landgate; fi
