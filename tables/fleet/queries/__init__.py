"""What views read from one partition of the fleet's table.

Every list is lazy, so that its caller can give way to the agents between items. In one that is
paged, each item has a `key`, and `after` resumes past one. A hub lives in one partition, so
partitions are merged by key.
"""
