"""Statistics on tallies: the scorecard, impact, peers, changes and the findings."""
