#!/usr/bin/env bash
# tarball.sh BUILD OUTPUT: packs an installation that runs wherever it is unpacked.
set -euo pipefail
build=$1
name=weir-$("$build/bin/weir" --version | awk '{print $NF}')-linux-$(uname -m)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
prefix=$scratch/$name

# Only the libraries of the program's own part come with it. Those that speak TLS stay the system's, which updates them.
cmake --install "$build" --prefix "$prefix" --strip --component program >/dev/null
libraries=$(ldd "$prefix/bin/weir" "$prefix"/lib/weir/plugins/*.so | awk '$2 == "=>" {print $3}' | sort -u |
  grep -vE '/lib(c|m|gcc_s|stdc\+\+)\.so')
mkdir -p "$prefix/lib/weir/libraries" "$prefix/share/doc/weir/licences"
for library in $libraries; do
  cp --dereference "$library" "$prefix/lib/weir/libraries/"
  package=$(dpkg-query --search "*/$(basename "$library")" | awk -F: 'NR == 1 {print $1}')
  cp "/usr/share/doc/$package/copyright" "$prefix/share/doc/weir/licences/$package"
done
cmake --install "$build" --prefix "$prefix" --strip >/dev/null
tar --create --gzip --owner=0 --group=0 --directory "$scratch" --file "$2/$name.tar.gz" "$name"
