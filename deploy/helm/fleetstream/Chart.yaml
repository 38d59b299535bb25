apiVersion: v2
name: fleetstream
description: Compliance, cluster lifecycle, findings and resource usage for fleets of Kubernetes clusters
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
