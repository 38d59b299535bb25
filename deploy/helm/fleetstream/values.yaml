# No image is published. Build deploy/Dockerfile, push it, and name your repository here.
image:
  repository: ""
  # By default the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  # Names of Secrets.
  pullSecrets: []

# Fleetstream's configuration file. Each part is given the sections that it reads.
# It becomes a ConfigMap, so credentials go in the Secrets named below.
config:
  # Required by the watcher and the kubelet poller, and different for every cluster.
  cluster: ""
  kafka:
    # Required: HOST:PORT, separated by commas.
    servers: ""
    prefix: fleetstream
    partitions: 8
  web:
    # "::" on an IPv6 cluster.
    bind: 0.0.0.0
    port: 6066
  # By default the least that the sinks below need. Set it if anything else reads usage from Kafka.
  # usage: {publish: polls}

logLevel: info

# Variables for every part, as in a container's `env`. A part's own `env` wins. For example,
#   - {name: HTTPS_PROXY, value: "http://proxy.example.com:3128"}
#   - {name: NO_PROXY, value: ".svc,10.0.0.0/8"}
env: []

# Every `...Secret` names a Secret that you create in the release's namespace.
# A part can log in as a user of its own, with `username`, `passwordSecret`, `certSecret` and
# `serviceAccountAnnotations` under its own `kafka`.
kafka:
  # The authority that signed the brokers. Naming it turns TLS on.
  caSecret: {name: "", key: ca.crt}
  # A client certificate, for mutual TLS.
  certSecret: {name: "", certKey: tls.crt, privateKeyKey: tls.key}
  # The password of config.kafka.sasl.username, or OAuth's client secret.
  passwordSecret: {name: "", key: password}
  # The authority that signed config.kafka.sasl.tokenUrl; by default the system's.
  tokenCaSecret: {name: "", key: ca.crt}
  # For AWS_MSK_IAM, the role: {eks.amazonaws.com/role-arn: ARN}.
  serviceAccountAnnotations: {}

# The history database, which workers serve and sinks.sql writes.
history:
  # postgresql://USER:PASSWORD@HOST/NAME. In a Secret of CloudNativePG's, the key is `uri`.
  urlSecret: {name: "", key: url}
  # The authority that signed the server, for a URL with sslmode=verify-full.
  caSecret: {name: "", key: ca.crt}

# On OpenShift, pods get no fixed group and pollers follow the kubelets' own authority.
# `auto` asks the cluster, which `helm template` cannot: give it true.
openshift: auto

podSecurityContext:
  runAsNonRoot: true
  # The image's group. It is left out on OpenShift, which assigns its own.
  fsGroup: 10001
  seccompProfile: {type: RuntimeDefault}

# Every part below also takes `kafka`, `env`, `nodeSelector`, `tolerations`, `affinity`,
# `priorityClassName` and `podAnnotations`. All run only on Linux nodes.

worker:
  enabled: true
  replicas: 2
  # The token of the console and the API. Required, unless config.web.allowAnonymous is set.
  tokenSecret: {name: "", key: token}
  resources:
    # One core is all that a worker's event loop can use. The memory lets one worker hold
    # 150,000 pods and an hour of their history while the other is away.
    requests: {cpu: "1", memory: 1536Mi}
  # RocksDB's files are a cache. Without a claim they are in an emptyDir, and a new pod reads
  # its changelogs from the start.
  persistence:
    enabled: true
    size: 10Gi
    # By default the cluster's own.
    storageClassName: ""
  # Needs KEDA 2.13 or later, and replaces `replicas`.
  autoscaling:
    enabled: false
    minReplicas: 2
    # Never more than config.kafka.partitions.
    maxReplicas: 8
    # One worker for each so many records that wait.
    lagThreshold: 5000
  # Needs the Prometheus Operator.
  serviceMonitor:
    enabled: false
    interval: 30s
    labels: {}
  # The alerts in docs/monitoring.md. It needs the serviceMonitor.
  prometheusRule:
    enabled: false
    labels: {}

watcher:
  enabled: true
  # For RBAC: where the API serves each further kind that `config` names. For example,
  #   Kafka: {group: kafka.strimzi.io, resource: kafkas}
  #   ClusterIssuer: {group: cert-manager.io, resource: clusterissuers, clusterScoped: true}
  apiResources: {}
  resources:
    # 87 MiB when idle; the rest is for a page of a list and the queue while Kafka is away.
    requests: {cpu: 100m, memory: 256Mi}

kubelet:
  enabled: true
  # $(NODE_NAME) works too. On an IPv6 cluster, write https://[$(NODE_IP)]:10250.
  url: https://$(NODE_IP):10250
  # The authority that signed the kubelets; by default the cluster's, or OpenShift's for kubelets.
  # If they sign their own certificates, set config.kubelet.insecureSkipTlsVerify.
  caSecret: {name: "", key: ca.crt}
  nodeSelector: {kubernetes.io/os: linux}
  # Labels of nodes that cannot run a DaemonSet's pod.
  avoidNodes:
    eks.amazonaws.com/compute-type: [fargate]
    type: [virtual-kubelet]
  # A node without a poller is missing from its cluster's totals.
  tolerations: [{operator: Exists}]
  resources:
    # 87 MiB and under 5m while polling a small node. It is paid on every node.
    requests: {cpu: 10m, memory: 128Mi}

# Polls, through the API server, the nodes that `kubelet` does not select, or all if that is off.
# It is granted nodes/proxy, which opens the whole of every kubelet's API.
allNodes:
  enabled: false
  resources:
    # As the watcher's, since it too lists every pod.
    requests: {cpu: 100m, memory: 256Mi}

# For an Open Cluster Management hub. It needs config.hub.name.
hub:
  enabled: false
  resources:
    # 87 MiB on an empty hub, and 268 MiB on the large one in docs/global-hub.md.
    requests: {cpu: 100m, memory: 320Mi}

# Their addresses and other settings are under config.sinks.
sinks:
  influxdb:
    enabled: false
    replicas: 1
    caSecret: {name: "", key: ca.crt}
    tokenSecret: {name: "", key: token}
    passwordSecret: {name: "", key: password}
    resources:
      # 48 MiB when idle; the rest is for catching up, since it converts every poll of every node.
      requests: {cpu: 100m, memory: 128Mi}
  prometheus:
    enabled: false
    replicas: 1
    caSecret: {name: "", key: ca.crt}
    tokenSecret: {name: "", key: token}
    passwordSecret: {name: "", key: password}
    resources:
      # As InfluxDB's, with room to remember which series each node has.
      requests: {cpu: 100m, memory: 160Mi}
  alertmanager:
    enabled: false
    replicas: 1
    caSecret: {name: "", key: ca.crt}
    tokenSecret: {name: "", key: token}
    passwordSecret: {name: "", key: password}
    resources:
      # 47 MiB and under 10m when idle; the rest is for the alerts that are firing.
      requests: {cpu: 20m, memory: 96Mi}
  webhook:
    enabled: false
    replicas: 1
    # Instead of config.sinks.webhook.url, for an address that holds a secret.
    urlSecret: {name: "", key: url}
    # Further addresses by name, such as `audit: {name: hooks, key: audit}`. What each gets is
    # config.sinks.webhook.destinations.NAME.match.
    destinationSecrets: {}
    # The whsec_ secret that signs each request.
    signingSecret: {name: "", key: secret}
    caSecret: {name: "", key: ca.crt}
    tokenSecret: {name: "", key: token}
    passwordSecret: {name: "", key: password}
    resources:
      # 47 MiB and under 10m when idle; the rest is for what it has fetched and not yet posted.
      requests: {cpu: 20m, memory: 96Mi}
  notify:
    enabled: false
    # One replica serves a destination, and others stand by.
    replicas: 1
    # An Apprise URL, such as slack://A/B/C.
    urlSecret: {name: "", key: url}
    # As the webhook's.
    destinationSecrets: {}
    caSecret: {name: "", key: ca.crt}
    resources:
      # As the webhook's, with room for Apprise.
      requests: {cpu: 20m, memory: 128Mi}
  sql:
    enabled: false
    # One replica writes, and others stand by.
    replicas: 1
    # Instead of history.urlSecret, so that the workers' account need only read.
    urlSecret: {name: "", key: url}
    resources:
      # As the webhook's, with room for SQLAlchemy and for a large hub's policies.
      requests: {cpu: 100m, memory: 384Mi}
