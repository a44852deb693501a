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

# Each worker loads TensorFlow, which takes about a gigabyte.
pytest_on_all_cores() {
  "$root/tools/python" -m pytest --quiet --numprocesses="$(nproc)" --maxprocesses=8 "$@"
}

# pytest_within SECONDS ARGUMENTS...: starts no test after that time.
pytest_within() {
  pytest_on_all_cores -p tiers.time_limit --no-loadscope-reorder --time-limit="$1" "${@:2}"
}
