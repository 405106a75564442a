# shellcheck shell=bash
# Steps that ./setup, ./run-tests and .ci/run share. They run in the repository's root.

# A toolkit in its usual place counts even if it is not on the path.
PATH=$PATH:/usr/local/cuda/bin

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Installs those of the Debian packages that are missing. Of "a|b", the first that this release has.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This system has no apt. Make sure that it has the equivalents of: $*" >&2
    return
  fi
  local wanted names name missing=() chosen=()
  for wanted; do
    IFS='|' read -ra names <<<"$wanted"
    [[ $(dpkg-query -W -f '${Status}' "${names[@]}" 2>/dev/null || true) == *'ok installed'* ]] || missing+=("$wanted")
  done
  ((${#missing[@]})) || return 0

  echo "Installing: ${missing[*]}"
  as_root apt-get update -q
  for wanted in "${missing[@]}"; do
    IFS='|' read -ra names <<<"$wanted"
    for name in "${names[@]}"; do
      [[ $(apt-cache show "$name" 2>/dev/null) ]] && break
    done
    chosen+=("$name")
  done
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends "${chosen[@]}"
}

install_build_packages() {
  install_packages g++ cmake ninja-build libbz2-dev libcli11-dev libeigen3-dev libfast-float-dev libfmt-dev \
    liblzma-dev libzstd-dev nlohmann-json3-dev zlib1g-dev 'libcatch2-dev|catch2'
}

# Installs a requirements file into .venv/.
install_python_packages() {
  install_packages python3-venv
  [[ -x .venv/bin/pip ]] || python3 -m venv .venv
  .venv/bin/pip install --quiet --no-compile --disable-pip-version-check --requirement "$1"
}

# Prints ON if there is a CUDA toolkit that is new enough, else OFF. $HALCONE_CUDA overrides it.
cuda_choice() {
  if [[ ${HALCONE_CUDA-} ]]; then
    echo "$HALCONE_CUDA"
  elif [[ $("${CUDACXX:-nvcc}" --version 2>/dev/null) =~ release\ ([0-9]+) ]] && ((BASH_REMATCH[1] >= 12)); then
    echo ON
  else
    echo OFF
  fi
}

# Prints ON unless the build has CUDA, with which MPI needs NCCL, and there is no NCCL. $HALCONE_MPI overrides it.
mpi_choice() {
  if [[ ${HALCONE_MPI-} ]]; then
    echo "$HALCONE_MPI"
  elif [[ $(cuda_choice) == OFF ]] || "${CUDACXX:-nvcc}" -E -x c++ -include nccl.h /dev/null &>/dev/null; then
    echo ON
  else
    echo OFF
  fi
}

install_mpi_packages() {
  install_packages libopenmpi-dev openmpi-bin
}

# Configures the default preset, in build/, with any further options.
configure() {
  cmake --preset default -DHALCONE_CUDA="$(cuda_choice)" "$@"
}

# Configures the preset `fuzz`, in build-fuzz/, with any further options.
configure_with_clang() {
  CC=$(command -v clang-22 || echo clang) CXX=$(command -v clang++-22 || echo clang++) cmake --preset fuzz "$@"
}

build() {
  cmake --build --preset default --parallel "$(nproc)" --target "$@"
}
