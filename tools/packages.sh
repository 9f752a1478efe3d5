# shellcheck shell=bash
# The system packages that rollcall needs, and how to get them. Sourced by the scripts beside it.

say() {
  echo "==> $*" >&2
}

die() {
  echo "$0: $*" >&2
  exit 1
}

has() {
  command -v "$1" >/dev/null
}

has_apt() {
  has apt-get && has dpkg-query
}

# Boost.URL came with 1.81. Debian 12 and Ubuntu 22.04 default to 1.74, so there the name needs
# its version.
boost_packages() {
  local system
  system=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release 2>/dev/null) || true
  case $system in
    bookworm | jammy) echo libboost1.81-dev libboost-url1.81-dev ;;
    *) echo libboost-dev libboost-url-dev ;;
  esac
}

library_packages() {
  echo librocksdb-dev "$(boost_packages)" libsimdjson-dev nlohmann-json3-dev libfmt-dev libssl-dev \
    libcli11-dev libtomlplusplus-dev libspdlog-dev libcctz-dev libre2-dev libutf8proc-dev \
    libzstd-dev libnats-dev libcurl4-openssl-dev prometheus-cpp-dev zlib1g-dev libsqlite3-dev \
    libgit2-dev libmd4c-dev
}

build_packages() {
  echo g++ cmake ninja-build ccache pkg-config tzdata "$(library_packages)"
}

# Node often comes from elsewhere, and the system's package would conflict with it.
node_packages() {
  has node || echo nodejs
  has npm || echo npm
}

test_packages() {
  echo libgtest-dev git curl openssl tmux nats-server prometheus faketime zstd
  echo zsh fish python3 systemd bubblewrap busybox-static ca-certificates
  echo golang-go golang-golang-x-mod-dev # An outside verifier of our proofs.
  PATH=$PATH:/usr/sbin:/sbin has ip || echo iproute2 # Gives the harnesses their own loopback.
  # Only Debian packages it; Ubuntu's is a snap. Elsewhere the dashboard's tests skip, and say so.
  if grep -qsx ID=debian /etc/os-release; then echo chromium; fi
  node_packages
}

deb_packages() {
  echo dpkg-dev file ca-certificates
}

arm64_packages() {
  echo g++-aarch64-linux-gnu
}

fuzz_packages() {
  echo clang-19 libclang-rt-19-dev
}

lint_packages() {
  echo clang-format-19 clang-tidy-22 shellcheck
}

# Without apt there is no asking by package name, so look for a file that each package brings.
is_present_without_apt() {
  local header
  case $1 in
    librocksdb-dev) header=rocksdb/db.h ;;
    libboost-url*) header=boost/url.hpp ;;
    libboost*) header=boost/beast.hpp ;;
    libsimdjson-dev) header=simdjson.h ;;
    nlohmann-json3-dev) header=nlohmann/json.hpp ;;
    libfmt-dev) header=fmt/format.h ;;
    libssl-dev) header=openssl/evp.h ;;
    libcli11-dev) header=CLI/CLI.hpp ;;
    libtomlplusplus-dev) header=toml++/toml.h ;;
    libspdlog-dev) header=spdlog/spdlog.h ;;
    libcctz-dev) header=cctz/time_zone.h ;;
    libre2-dev) header=re2/re2.h ;;
    libutf8proc-dev) header=utf8proc.h ;;
    libzstd-dev) header=zstd.h ;;
    libcurl4-openssl-dev) header=curl/curl.h ;;
    libgtest-dev) header=gtest/gtest.h ;;
    prometheus-cpp-dev) header=prometheus/text_serializer.h ;;
    libsqlite3-dev) header=sqlite3.h ;;
    libgit2-dev) header=git2.h ;;
    libmd4c-dev) header=md4c.h ;;
    zlib1g-dev) header=zlib.h ;;
    libnats-dev) return ;; # Optional: without it the daemon works alone.
    tzdata) [[ -d /usr/share/zoneinfo ]]; return ;;
    libclang-rt-19-dev) has clang-19; return ;;
    bubblewrap) has bwrap; return ;;
    busybox-static | ca-certificates) return ;; # Only the archive's tests need these, and dpkg too.
    ninja-build) has ninja; return ;;
    golang-go) has go; return ;;
    golang-golang-x-mod-dev | zsh | fish | systemd) return ;; # Their tests skip, and say so.
    *) has "$1"; return ;;
  esac
  printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$header" | g++ -E -x c++ - &>/dev/null
}

is_present() {
  if has_apt; then
    dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
  else
    is_present_without_apt "$1"
  fi
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Usage: ensure_packages build|test|deb|arm64|fuzz|lint...
ensure_packages() {
  local group package missing=()
  for group in "$@"; do
    for package in $("${group}_packages"); do
      is_present "$package" || missing+=("$package")
    done
  done
  ((${#missing[@]} > 0)) || return 0

  has_apt || die "install what Debian calls ${missing[*]}, then run this again"
  ((EUID == 0)) || has sudo || die "as root, run: apt-get install ${missing[*]}"
  say "Installing with apt: ${missing[*]}"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# npm notes each install in node_modules, so a newer lock file means there is work to do.
# This installs what is locked, as `npm ci` does. But that refuses a lock file which lacks another
# platform's optional package, and npm writes one whenever its registry lacks the package.
ensure_npm_packages() {
  if [[ $1/package-lock.json -nt $1/node_modules/.package-lock.json ]]; then
    say "Installing the npm packages of $1"
    npm --prefix "$1" install --no-save --no-audit --no-fund --loglevel=error
  fi
}
