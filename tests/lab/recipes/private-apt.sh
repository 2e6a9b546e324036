# Sourced by the recipes. Reads one Debian release without touching the system's apt state:
#   private_apt deb|deb-src SUITE ARCH    sets $work, a scratch folder, and the command ${apt[@]}
private_apt() {
  local mirror
  # shellcheck disable=SC2016  # apt expands it
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' |
    awk '$2 ~ /^(bullseye|bookworm|trixie|stable|oldstable)$/ && !found {print $1; found = 1}')
  [[ $mirror ]] || { echo "apt knows no Debian mirror" >&2; exit 1; }
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  mkdir -p "$work"/{lists/partial,none}
  echo "$1 [arch=$3 signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $2 main" >"$work/sources"
  apt=(apt-get -qq -o Dir::Etc::sourcelist="$work/sources" -o Dir::Etc::sourceparts="$work/none"
    -o Dir::State::lists="$work/lists" -o Dir::State::status=/dev/null -o Dir::Cache="$work"
    -o APT::Architecture="$3" -o APT::Architectures="$3" -o APT::Sandbox::User="$(id -un)")
  "${apt[@]}" update >&2
}
