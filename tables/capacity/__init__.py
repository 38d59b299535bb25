"""Usage by workload, team and container, and right-sizing. It is part of the findings agent.

`windows` keeps each node's last windows, and `rosters` says whose their rows are. `ranking` reads
both. `folding` regroups the windows by workload, into the days that `history` keeps and the
`hours` that are published.
"""
