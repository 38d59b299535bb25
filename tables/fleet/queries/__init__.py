"""What views read from one partition of the fleet's table.

Every query is a generator, so that its caller can give way to the agents between items. Each item
has a `key`, and `after` resumes past one. A hub lives in one partition, so partitions are merged
by key.
"""
