# Sourced by the scripts beside it. A list of programs is an associative array: [program]=package.

cache=${XDG_CACHE_HOME:-$HOME/.cache}
PATH=$PATH:/usr/sbin

# npm builds better-sqlite3 with these wherever it gets no prebuilt file.
declare -A build_tools=(
  [python3]=python3
  [make]=make
  [g++]=g++
)

# Sets `missing` to the packages of the named lists whose programs are not on PATH.
find_missing() {
  local list program
  missing=()
  for list; do
    local -n packages=$list
    for program in "${!packages[@]}"; do
      command -v "$program" >/dev/null || missing+=("${packages[$program]}")
    done
  done
}

# Installs what is missing of the named lists.
install_from_debian() {
  find_missing "$@"
  ((${#missing[@]})) || return 0
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -qq --yes --no-install-recommends "${missing[@]}"
}

# Makes the folder $1 anew, with the newest versions of the other arguments.
install_from_conda_forge() {
  micromamba create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:2}"
}
