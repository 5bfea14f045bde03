#!/bin/sh
# complete WEIR [WORD...]: prints the commands and options that may follow those words. They come from --help, so
# the commands of plugins are among them.
weir=$1
shift

offers() {
  # Only the names of commands are passed on, so that completing can never run anything.
  # shellcheck disable=SC2086
  "$weir" $1 --help 2>/dev/null | awk '
    /^Commands from plugins:/ { gsub(/,/, ""); for (i = 4; i <= NF; i++) print $i }
    /^[^ ]/ { section = $1 }
    section == "Subcommands:" && /^  [a-z]/ { print $1 }
    section == "Options:" && /^  -/ { sub(/.*,/, "", $1); print $1 }'
}

command=
offered=$(offers "")
for word in "$@"; do
  case $word in -*) break ;; esac
  printf '%s\n' "$offered" | grep -qxF -- "$word" || break
  command="$command $word"
  offered=$(offers "$command")
done
printf '%s\n' "$offered"
