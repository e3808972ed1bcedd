"""From stored conversations to memories: candidates, the evidence check, comparison and the gate."""
