"""Resource usage: kubelet summaries become metrics, node windows and cluster windows."""
