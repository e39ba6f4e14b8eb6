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
  # A new machine is often still installing its own upgrades.
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600 "$@" >&2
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

# install_from_conda_forge FOLDER CONDA_PACKAGE...: makes sure that $tools/FOLDER has them.
install_from_conda_forge() {
  local prefix=$tools/$1 package client output action=create lacks_one=0
  shift
  for package; do
    compgen -G "$prefix/conda-meta/${package%=*}-[0-9]*" >/dev/null || lacks_one=1
  done
  ((lacks_one)) || return 0
  client=$(conda_client) || return
  [[ -d $prefix/conda-meta ]] && action=install
  install_packages ca-certificates
  say "installing from conda-forge into $prefix: $*"
  # With --quiet, it would not say why it fails.
  output=$("$client" $action --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" 2>&1) && return
  say "$client failed: $output"
  return 1
}

install_build_packages() {
  install_packages g++ cmake ninja-build pkg-config ccache libsystemc-dev libboost-dev libyaml-cpp-dev \
    libfmt-dev libcli11-dev nlohmann-json3-dev libzstd-dev liblz4-dev liblzma-dev libelf-dev libjs-chart.js
}

install_hip_packages() { install_packages hipcc libamdhip64-dev; }

install_fit_packages() { install_packages python3-scipy python3-charset-normalizer; }

install_test_packages() {
  install_build_packages
  install_hip_packages
  install_fit_packages
  install_packages libgtest-dev libgmock-dev libmpfr-dev python3 clang lld libunicorn-dev verilator
  install_packages chromium chromium-sandbox
  install_packages slurmctld slurmd slurm-client munge
  install_packages xz-utils patch groff-base
  install_packages git dpkg-dev file  # For the tests of FetchContent and the .deb.
}

# installed_nvcc MAJOR [HEADER...]: prints the machine's own nvcc of that release, if its toolkit has the headers.
installed_nvcc() {
  local major=$1 candidate
  shift
  for candidate in "$(command -v nvcc)" "${CUDA_HOME:-/usr/local/cuda}/bin/nvcc"; do
    [[ -x $candidate && $("$candidate" --version) == *"release $major."* ]] &&
      "$candidate" -M -x c++ "${@/#/--pre-include=}" /dev/null &>/dev/null && echo "$candidate" && return
  done
  return 1
}

# toolkit MAJOR FOLDER [HEADER:CONDA_PACKAGE...]: prints an nvcc of that release whose toolkit has the headers.
# If the machine has none, one is installed into $tools/FOLDER.
toolkit() {
  local major=$1 folder=$2
  shift 2
  installed_nvcc "$major" "${@%:*}" && return
  install_from_conda_forge "$folder" cuda-nvcc-impl cuda-cudart-dev "${@#*:}" "cuda-version=$major" &&
    echo "$tools/$folder/bin/nvcc"
}

# Sets $nvcc to a CUDA 13 compiler. Its headers build all of Warpline's libraries, the one for CUDA 12 too.
# Fails, leaving it empty, if none can be had.
find_nvcc() { nvcc=$(toolkit 13 cuda nvtx3/nvToolsExt.h:cuda-nvtx-dev); }

# The same for the tests, which also link NVRTC and the driver's stub, and build programs with $nvcc12.
find_test_toolkits() {
  nvcc=$(toolkit 13 cuda nvtx3/nvToolsExt.h:cuda-nvtx-dev nvrtc.h:cuda-nvrtc-dev cuda.h:cuda-driver-dev) &&
    nvcc12=$(toolkit 12 cuda12)
}

# configure CMAKE_OPTION...: prepares build/, with the toolkits that were found.
# Someone whose own toolkit is CUDA 12 gets that for their .cu files.
configure() {
  cmake --preset release --log-level=WARNING ${nvcc:+"-DCUDAToolkit_NVCC_EXECUTABLE=$nvcc"} \
    "-DWARPLINE_NVCC=$(installed_nvcc 13 || installed_nvcc 12)" ${nvcc12:+"-DWARPLINE_NVCC12=$nvcc12"} "$@" >/dev/null
}

# build TARGET...
build() { cmake --build --preset release --parallel "$(nproc)" --target "$@"; }
