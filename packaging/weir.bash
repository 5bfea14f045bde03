# shellcheck shell=bash
_weir() {
  local program offered
  program=$(readlink -f "$(command -v "$1")")
  offered=$("${program%/bin/*}/libexec/weir/complete" "$program" "${COMP_WORDS[@]:1:COMP_CWORD-1}")
  [[ $2 == -* ]] || offered=$(grep -v '^-' <<<"$offered")
  mapfile -t COMPREPLY < <(compgen -W "$offered" -- "$2")
}
complete -o default -F _weir weir
