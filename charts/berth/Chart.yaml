apiVersion: v2
name: berth
description: Holds capacity for pods that don't exist yet.
type: application
version: 0.1.0
appVersion: 0.1.0
# The suffix admits versions such as v1.31.4-gke.100.
kubeVersion: ">=1.31.0-0"
