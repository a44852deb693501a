# shellcheck shell=bash disable=SC2034
# Sourced by the scripts beside it.

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/tfaot

conda_pocl=$cache/pocl-7.1

step() { printf '\n== %s\n' "$*" >&2; }

fail() {
  echo "error: $*" >&2
  exit 1
}

# The folder is removed when the script ends.
enter_scratch_folder() {
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  cd "$scratch" || exit
}
