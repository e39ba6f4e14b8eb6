# shellcheck shell=bash
# What the scripts share: installing what is missing, and building. Sourcing it enters the repository's root.

cd "$(dirname "${BASH_SOURCE[0]}")/../.." || exit

# Programs from conda-forge, a folder for each.
tools=${XDG_DATA_HOME:-$HOME/.local/share}/warpline

say() { printf 'warpline: %s\n' "$*" >&2; }

have() { command -v "$1" >/dev/null; }

apt_get() {
  local sudo=()
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq "$@" >&2
}

# install_packages DEBIAN_PACKAGE...
install_packages() {
  if ! have apt-get; then
    say "this is not Debian or Ubuntu, so nothing is installed. You need the equivalents of: $*"
    return
  fi
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "installing Debian packages: ${missing[*]}"
  apt_get update || say "some package lists could not be refreshed"
  apt_get install -y --no-install-recommends "${missing[@]}"
}

# Prints the name of a conda client, after installing micromamba if the distribution has it.
conda_client() {
  local client
  for client in micromamba mamba conda; do
    have $client && echo $client && return
  done
  if apt-cache show micromamba &>/dev/null && install_packages micromamba; then
    echo micromamba
  else
    say "conda-forge needs micromamba, mamba or conda, and none is installed"
    return 1
  fi
}

# install_from_conda_forge FOLDER PROGRAM CONDA_PACKAGE...: makes sure of $tools/FOLDER/bin/PROGRAM.
install_from_conda_forge() {
  local prefix=$tools/$1 program=$2 client
  shift 2
  [[ -x $prefix/bin/$program ]] && return
  client=$(conda_client) || return
  say "installing from conda-forge into $prefix: $*"
  "$client" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
}

install_build_packages() {
  install_packages g++ cmake ninja-build pkg-config ccache libsystemc-dev libboost-dev libyaml-cpp-dev \
    libfmt-dev libcli11-dev nlohmann-json3-dev libzstd-dev liblz4-dev libelf-dev
}

install_test_packages() {
  install_build_packages
  install_packages libgtest-dev libgmock-dev libmpfr-dev python3
}

# Sets $nvcc to a CUDA 13 compiler, installing one if there is none. Fails, leaving it empty, if none can be had.
find_nvcc() {
  for nvcc in "$(command -v nvcc)" "${CUDA_HOME:-/usr/local/cuda}/bin/nvcc"; do
    [[ -x $nvcc && $("$nvcc" --version) == *"release 13."* ]] && return
  done
  nvcc=
  install_from_conda_forge cuda nvcc cuda-nvcc-impl cuda-cudart-dev cuda-version=13 && nvcc=$tools/cuda/bin/nvcc
}

# configure CMAKE_OPTION...: prepares build/, with the toolkit that find_nvcc found.
configure() {
  cmake --preset release --log-level=WARNING ${nvcc:+"-DCUDAToolkit_NVCC_EXECUTABLE=$nvcc"} "$@" >/dev/null
}

build() { cmake --build --preset release --parallel "$(nproc)"; }
