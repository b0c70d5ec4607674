# shellcheck shell=bash
# Shared by the scripts here and by bench/run.

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
exit_calls=

say() { printf '%s\n' "$*" >&2; }

die() {
  say "${0##*/}: $*"
  exit 1
}

# Exits with the comment at the top of the calling script.
usage() {
  sed -n '2,/^$/s/^# \{0,1\}//p' "$0" >&2
  exit 2
}

# Installs those of the given Debian packages that are missing.
install_packages() {
  local package missing=() as_root=()
  command -v dpkg-query >/dev/null || die "this needs Debian, to install: $*"
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  say "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2
}

# configure PRESET [CMAKE_OPTION...]: installs what the build needs and prepares build/PRESET.
configure() {
  local libraries
  mapfile -t libraries <"$root/cmake/debian-packages.txt"
  install_packages "${libraries[@]}" ninja-build libavro-dev libgmock-dev
  cmake -S "$root" --preset "$@" --log-level=WARNING >/dev/null
}

# build PRESET [TARGET...]
build() {
  local preset=$1
  shift
  configure "$preset"
  cmake --build "$root/build/$preset" --parallel "$(nproc)" --target "${@:-all}" >&2
}

# at_exit FUNCTION: calls it when the script ends, before those that were named earlier.
at_exit() {
  exit_calls="$1; $exit_calls"
  trap 'set +e; eval "$exit_calls"' EXIT
}

# start_broker DEFAULT_PORT: runs an empty broker of this script's own until the script exits.
start_broker() {
  mkdir -p "$root/build"
  KAFKA_DIR=$(mktemp -d "$root/build/kafka.XXXXXX")
  export KAFKA_DIR KAFKA_PORT=${KAFKA_PORT:-$1}
  export KAFKA_BOOTSTRAP_SERVERS=127.0.0.1:$KAFKA_PORT
  at_exit stop_broker
  "$root/scripts/kafka" up
}

stop_broker() {
  "$root/scripts/kafka" down
  rmdir "$KAFKA_DIR"
}
