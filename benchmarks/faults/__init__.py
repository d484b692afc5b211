"""Twenty people work while the cluster and its outside services fail. See docs/figures.md.

The seed fixes the order of faults and each person's choices, but not how they interleave.
"""
