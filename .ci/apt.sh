# apt_install PACKAGE…: installs Debian's packages, and prints only to stderr.
apt_install() {
    apt-get update --quiet >&2
    DEBIAN_FRONTEND=noninteractive apt-get install --quiet --yes --no-install-recommends "$@" >&2
}
