#!/usr/bin/env bash
# Runs a command where a kubelet can do no harm: in mount, PID and network namespaces of its own,
# with the machine's settings and cgroups read-only and no route out. All that starts there ends
# with the command.
#
# Usage: e2e/node/sandbox.sh COMMAND...
# Exits with 77 if this machine can't do that, or with 1 if BERTH_SKIP_NOTHING is set.
set -euo pipefail

readonly unshare=(unshare --mount --pid --net --uts --ipc --fork --kill-child --mount-proc)

require_namespaces() {
  "${unshare[@]}" true 2>/dev/null && return
  cat >&2 <<'END'
********************************************************************************
* NOT TESTED: the image, the install and all else that needs a real kubelet.
* That takes root, with the right to create namespaces.
********************************************************************************
END
  [[ -z ${BERTH_SKIP_NOTHING:-} ]] || exit 1
  exit 77
}

make_read_only() {
  mount --bind "$1" "$1"
  mount -o remount,bind,ro "$1"
}

# The kubelet insists on certain settings. It gets to read them from plain files.
pretend_setting() {
  echo "$2" >"/run/lab/${1//\//.}"
  mount --bind "/run/lab/${1//\//.}" "/proc/sys/$1"
}

isolate_files() {
  local folder
  for folder in /run /var/lib /var/log; do mount -t tmpfs tmpfs "$folder"; done
  mount --make-rshared /run
  mount --make-rshared /var/lib
  mkdir /run/lab

  # crun refuses a machine that has both versions of cgroups.
  if mountpoint --quiet /sys/fs/cgroup/unified; then umount /sys/fs/cgroup/unified; fi
  for folder in $(findmnt --list --noheadings --types cgroup,cgroup2 --output TARGET); do
    mount -o remount,bind,ro "$folder"
  done
  make_read_only /proc/sys/vm
  make_read_only /proc/sys/kernel
  pretend_setting vm/overcommit_memory 1
  pretend_setting kernel/panic 10
  pretend_setting kernel/panic_on_oops 1
}

if [[ $1 != --inside ]] || (($$ != 1)); then
  require_namespaces
  exec "${unshare[@]}" "$0" --inside "$@"
fi
shift

isolate_files
hostname real-node
# The node and the API server both take the address of the `kubernetes` Service, so that pods
# reach it without kube-proxy.
export BERTH_SANDBOX_ADDRESS=10.96.0.1
ip link set lo up
ip address add "$BERTH_SANDBOX_ADDRESS/32" dev lo

# Not by exec: the first process has to reap the orphans that containers leave.
"$@" &
wait $!
