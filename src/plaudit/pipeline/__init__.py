"""From reviews to findings: fit on a sample, annotate each batch, tally."""
