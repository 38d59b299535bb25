{{- define "fleetstream.hubRules" -}}
- {apiGroups: [policy.open-cluster-management.io], resources: [policies], verbs: [list, watch]}
- {apiGroups: [cluster.open-cluster-management.io], resources: [managedclusters], verbs: [list, watch]}
- {apiGroups: [""], resources: [events], verbs: [list, watch]}
# The hub's id, and the links to its console and Grafana.
- {apiGroups: [""], resources: [namespaces], resourceNames: [kube-system], verbs: [get]}
- {apiGroups: [config.openshift.io], resources: [clusterversions], resourceNames: [version], verbs: [get]}
- {apiGroups: [route.openshift.io], resources: [routes], resourceNames: [console, grafana], verbs: [get]}
{{- end }}

{{- if .Values.hub.enabled }}
{{- if not (.Values.config.hub).name }}{{ fail "set config.hub.name to a name that no other hub has" }}{{ end }}
{{- $part := dict "root" . "name" "hub" "values" .Values.hub "args" (list "hub") "config" (pick .Values.config "hub") "needsApi" true }}
{{ include "fleetstream.accountAndConfig" $part }}
---
{{ include "fleetstream.singleton" $part }}
---
{{ include "fleetstream.grant" (dict "part" $part "rules" (include "fleetstream.hubRules" . | fromYamlArray)) }}
{{- end }}
