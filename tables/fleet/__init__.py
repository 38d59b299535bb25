"""Hub events to compliance, cluster lifecycles, hub liveness and the findings about them."""
