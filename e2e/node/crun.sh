#!/bin/sh
# The cgroups are the machine's, so containers get none: their limits are not enforced.
exec crun --cgroup-manager=disabled "$@"
