#!/usr/bin/env bash
# fresh.sh PACKAGES: tries the tarball, the .deb files, the tutorial and a clone, in a Debian that has nothing else.
set -euo pipefail
packages=$(readlink -f "$1")
cd "$(dirname "$0")/../.."
conda=$(command -v micromamba || command -v mamba || command -v conda)
root=$(mktemp -d)
trap 'rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"
debootstrap --variant=minbase bookworm "$root" >/dev/null
cp -r "$packages" "$root/packages"
/usr/bin/python3 -B tests/sdk/tutorial.py >"$root/tutorial.sh"

# The mount is gone when the step ends, so that the root is safe to remove.
step() {
  echo "== $1"
  # shellcheck disable=SC2016
  unshare --mount bash -c 'mount -t proc proc "$0/proc" && exec chroot "$0" bash -euo pipefail -c "$1"' "$root" "$2"
}
export DEBIAN_FRONTEND=noninteractive HOME=/root PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
echo 'APT::Install-Recommends false; Dpkg::Use-Pty false; quiet 2;' >"$root/etc/apt/apt.conf.d/lean"
# shellcheck disable=SC2016
daily_load='cd "$(mktemp -d)"; "$weir" init >/dev/null; "$weir" run package.yaml; [[ $(ls processed | wc -l) == 2 ]]'

step "The tarball, moved" "tar -xf /packages/*.tar.gz -C /tmp; mv /tmp/weir-* '/opt/a new place'
  ln -s '/opt/a new place/bin/weir' /opt/link; weir=/opt/link; $daily_load"
step "The program's .deb" "apt-get update; apt-get install -y /packages/weir_*.deb >/dev/null; weir=weir; $daily_load"
# Only now, so that the steps above have had Debian's older libstdc++ alone.
"$conda" create --yes --quiet --prefix "$root/opt/tools" --override-channels --channel conda-forge gxx_impl_linux-64=16 cmake=4.4
# shellcheck disable=SC2016
step "GCC and CMake" 'apt-get install -y binutils libc6-dev >/dev/null; cd /usr/local/bin; ln -s /opt/tools/bin/{cmake,ctest} .
  for name in cc:gcc c++:g++; do
    printf "#!/bin/sh\nexec %s --sysroot=/ \"\$@\"\n" /opt/tools/bin/*-linux-gnu-"${name#*:}" >"${name%:*}"; chmod +x "${name%:*}"
  done
  mkdir /opt/runtime; cp /opt/tools/lib/{libstdc++.so.6,libgcc_s.so.1} /opt/runtime
  echo /opt/runtime >/etc/ld.so.conf.d/00-gcc.conf; ldconfig'
step "The tutorial" 'cd /packages; sudo() { "$@" >/dev/null; }; source /tutorial.sh'
step "A new plugin's compile time" 'cd /tmp; weir plugin new timed >/dev/null; cmake -S timed -B timed/build >/dev/null
  time cmake --build timed/build --target timed'
step "Every .deb" 'apt-get install -y /packages/*.deb >/dev/null; weir plugins >/dev/null
  apt-get purge -y "weir*" >/dev/null; [[ ! -e /usr/lib/weir ]]'
git clone --quiet --bare --no-local . "$root/weir.git"
step "A build from a git URL" 'apt-get install -y git >/dev/null; git clone --quiet file:///weir.git /weir
  /weir/dev demo | tail -n 20'
echo "All passed."
