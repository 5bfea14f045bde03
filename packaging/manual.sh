#!/bin/sh
# manual.sh WEIR OUTPUT: writes the man page from the program's own help, so that the two cannot differ.
set -eu
weir=$1
complete=$(dirname "$0")/complete.sh
export WEIR_PLUGIN_PATH=

help_of() {
  echo .nf
  "$weir" "$@" --help | sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e 's/^/\\\&/'
  echo .fi
}

describe() {
  for command in $(sh "$complete" "$weir" "$@" | grep -v '^-'); do
    echo ".SS weir${1:+ $1} $command"
    help_of "$@" "$command"
    (describe "$@" "$command")
  done
}

{
  printf '%s\n' ".TH WEIR 1 \"\" \"$("$weir" --version)\"" '.SH NAME' 'weir \- runs data integration packages'
  echo .SH SYNOPSIS
  help_of
  echo .SH COMMANDS
  describe
  cat <<'TEXT'
.SH EXIT STATUS
0 if it succeeded, 1 if it failed while running, 2 if it was refused and nothing ran, and 3 if it was cancelled.
.SH ENVIRONMENT
.TP
.B WEIR_HOME
The state folder, for locks, checkpoints, recovery and the catalog.
.TP
.B WEIR_CATALOG
Another catalog, or off.
.TP
.B WEIR_PLUGIN_PATH
More plugin folders, separated by colons.
.SH SEE ALSO
The manual, in share/doc/weir under the same prefix.
TEXT
} >"$2"
